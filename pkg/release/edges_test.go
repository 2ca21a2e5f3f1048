package release_test

import (
	"fmt"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestEdgeIsCheckedAgainstWhatIsPublished(t *testing.T) {
	for name, c := range map[string]struct{ extra, want string }{
		"another API": {otherGroup, "api-fixed"},
		"another selector": {
			`adapt: {edits: [{template: server.yaml, find: "matchLabels: {", replace: "matchLabels: {tier: a, "}]}`,
			"selectors-fixed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.release("1.0.0")
			before := w.tags()

			w.extra = c.extra
			w.refuse("<=1.1.0", "validate 1.1.0", c.want, "sample-operator.v1.0.0")
			// A CI job that starts from an empty folder has no chart to generate the earlier version from.
			w.elsewhere().refuse("1.1.0", "validate 1.1.0", c.want)
			equal(t, "tags", w.tags(), before)
		})
	}
}

// Each step from one version to the next is sound, but a cluster on 1.2.0 goes straight to 1.3.0.
func TestSkipRangeHopIsChecked(t *testing.T) {
	w := newWorld(t)
	first := fixture.Sample(t, "1.2.0")
	w.options.Repo = fixture.Repository(t,
		first,
		first.As("1.2.1").Edited(t, "templates/server.yaml", "name: lobby-server", "name: lobby-renamed"),
		first.As("1.3.0").Edited(t, "templates/server.yaml", "matchLabels: {", "matchLabels: {tier: a, "),
	)

	s := w.refuse("", "validate 1.3.0", "selectors-fixed", "in sample-operator.v1.2.0")
	equal(t, "published", publishedIn(s), "1.2.0 1.2.1")

	checker, err := w.project().Checker([]string{"selectors-fixed"}, nil)
	fixture.Must(t, err)
	report, err := w.project().Validate(t.Context(), checker)
	fixture.Must(t, err)
	equal(t, "findings of validate", len(report.Findings), 1)
}

func TestLatePatchMustLeadOnToWhatIsPublished(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	before := w.tags()

	patch := fixture.Sample(t, "1.0.0").As("1.0.1").With("templates/extra.yaml", object("networking.k8s.io/v1", "Ingress", ""))
	w.options.Repo = fixture.Repository(t, patch)
	w.elsewhere().refuse("", "validate 1.0.1", "an upgrade from sample-operator.v1.0.1 must remove the Ingress")
	equal(t, "tags", w.tags(), before)
}

func TestVersionAfterARefusedEdgeWaits(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")

	w.extra = otherGroup
	s := w.refuse("", "api-fixed")
	equal(t, "failures", len(s.Failed), 2)
	equal(t, "waiting", fmt.Sprint(s.Waiting), "[{1.2.0 1.1}]")
}

func TestAMovedPasswordWarnsInARelease(t *testing.T) {
	withPassword := func(version, key string) fixture.Chart {
		secret := object("v1", "Secret", "stringData:\n  "+key+": {{ randAlpha 9 }}")
		return fixture.Sample(t, "1.2.0").As(version).With("templates/login.yaml", secret)
	}
	w := newWorld(t)
	w.extra = "adapt: {generated: [login.yaml]}"
	w.options.Repo = fixture.Repository(t, withPassword("1.2.0", "password"), withPassword("1.3.0", "adminPassword"))
	w.options.Strict = true

	s := w.refuse("", "validate 1.3.0", "secrets-kept", "sample-operator.v1.2.0")
	equal(t, "published", publishedIn(s), "1.2.0")
	// A CI job that starts from an empty folder knows the earlier version by its images.
	w.elsewhere().refuse("1.3.0", "validate 1.3.0", "secrets-kept")
}
