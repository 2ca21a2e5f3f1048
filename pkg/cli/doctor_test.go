package cli_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/fixture/sigstore"
)

// expectChecks compares the checks that have not passed, each as "VERDICT NAME".
func (p publisher) expectChecks(want string, args ...string) {
	p.t.Helper()
	o := p.run(append([]string{"doctor", "-o", "json"}, args...)...)
	var report struct {
		Checks []struct{ Name, Verdict, Remedy string }
	}
	fixture.Must(p.t, json.Unmarshal([]byte(o.stdout), &report))

	var got []string
	for _, check := range report.Checks {
		if check.Verdict != "ok" {
			got = append(got, check.Verdict+" "+check.Name)
		}
		if (check.Verdict == "ok") != (check.Remedy == "") {
			p.t.Errorf("a remedy is missing, or needless: %+v", check)
		}
	}
	if strings.Join(got, ", ") != want || (o.status == 1) != strings.Contains(want, "failed") {
		p.t.Errorf("doctor %s: want %q, got status %d and\n%s", args, want, o.status, o.stderr)
	}
}

const maintained = bareCatalog + "\ncsv: {maintainers: [{name: Team, email: team@studio.internal}]}"

func TestDoctorOnARegistryLikeQuay(t *testing.T) {
	p, quay := newPublisher(t, maintained), fixture.NewRegistry(t)
	auth := &fixture.Auth{Robot: "org+robot", Password: "a-long-password"}
	quay.Play(auth.Fault)
	p.registry = quay.Host + "/org"
	before := filesIn(t, p.dir)

	t.Setenv("REGISTRY_USERNAME", auth.Robot)
	t.Setenv("REGISTRY_PASSWORD", "another-password")
	p.expectChecks("failed login")

	t.Setenv("REGISTRY_PASSWORD", auth.Password)
	p.expectChecks("warning repository, warning repository, warning repository")
	auth.MakePublic("org/sample", "org/sample-operator")
	p.expectChecks("failed repository", "--require-public")
	auth.MakePublic("org/sample-operator-catalog")
	p.expectChecks("", "--require-public")
	p.expectChecks("failed charts", "--repo", t.TempDir())

	if wrote := fixture.Matching(quay.Requests(), "^(PUT|POST|PATCH|DELETE)|push"); len(wrote) > 0 || filesIn(t, p.dir) != before {
		t.Errorf("doctor sent %q, and left %s", wrote, filesIn(t, p.dir))
	}
}

func TestDoctorChecksTheKeyOrIdentity(t *testing.T) {
	p, instance := newPublisher(t, maintained), sigstore.New(t)
	p.run("release", "--versions=1.0.0", "--sign-key", p.key).expect(t, 0, "Published:", "")
	p.expectChecks("", "--sign-key", p.key)
	p.expectChecks("warning signing")
	p.expectChecks("failed signing", "--sign-key", p.publicKey)

	another, _ := fixture.KeyPair(t)
	fixture.WriteFile(t, p.key, another)
	p.expectChecks("failed signing", "--sign-key", p.key)

	keyless := slices.Concat(instance.SigningFlags(), []string{"--sign-keyless"})
	instance.LogIn(t, ourWorkflow)
	p.expectChecks("", keyless...)
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_URL", "")
	p.expectChecks("failed signing", keyless...)
	if instance.Certificates.Load() != 0 {
		t.Error("doctor took a certificate, which Fulcio publishes")
	}
}

func TestDoctorGoesOnAfterAFailure(t *testing.T) {
	p := newPublisher(t, "chart: {versions: '>=9'}")
	p.expectChecks("warning maintainer, failed charts, failed cluster", "--kubeconfig", p.dir+"/none")
}
