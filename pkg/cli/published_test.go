package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// publisher runs commands in a project of the sample, on one namespace of a registry.
type publisher struct {
	t                   *testing.T
	dir, host, registry string
	key, publicKey      string
}

func newPublisher(t *testing.T, settings string) publisher {
	host, dir := fixture.NewRegistry(t).Host, t.TempDir()
	fixture.Base{Architectures: []string{"amd64", "arm64"}}.Push(t, host+"/base/runtime:v1")
	fixture.WriteFile(t, dir+"/config/sample.yaml", "extends: sample\noperator: {baseImage: "+host+"/base/runtime:v1}\n"+settings)

	p := publisher{t: t, dir: dir, host: host, registry: host + "/org", key: dir + "/cosign.key", publicKey: dir + "/cosign.pub"}
	private, public := fixture.KeyPair(t)
	fixture.WriteFile(t, p.key, private)
	fixture.WriteFile(t, p.publicKey, public)
	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword)
	return p
}

func (p publisher) run(args ...string) outcome {
	p.t.Helper()
	return execute(p.t, append([]string{"-C", p.dir, "--config", "sample", "--registry", p.registry}, args...)...)
}

const bareCatalog = "publish: {catalogBase: scratch}"

func TestAVersionMeansItsNewestBuild(t *testing.T) {
	p := newPublisher(t, bareCatalog)
	p.run("release").expect(t, 0, "Published:", "")
	p.run("rebuild", "--versions", "1.1.1", "--reason", "A\n CVE.").expect(t, 0, "Published: 1.1.1-1", "")
	tags := fixture.Tags(t, p.registry, "sample")

	for _, command := range [][]string{{"install", "-o", "yaml", "--via", "manifests"}, {"export", "bundle-yaml"}} {
		p.run(append(command, "--version", "1.1.1")...).expect(t, 0, tags["sample:v1.1.1-1"], "")
	}
	p.run("rebuild", "--versions", "1.1.1", "--reason", "Another.").expect(t, 0, "Published: 1.1.1-2", "")
	p.run("export", "bundle-yaml", "--version", "1.1.1-1").expect(t, 0, tags["sample:v1.1.1-1"], "1.1.1-1 is deprecated: Superseded by 1.1.1-2: Another.")

	p.run("withdraw", "1.1.0", "--reason", "Faulty.").expect(t, 0, "1.1.0; clusters on it move to", "")
	p.run("install", "-o", "yaml", "--version", "1.1.0").expect(t, 1, "", "has withdrawn 1.1.0: Faulty.")
	p.run("status").expect(t, 0, "deprecated: Superseded by 1.1.1-1: A CVE.", "")
}

func TestInstallWithAKeyRefusesWhatItHasNotSigned(t *testing.T) {
	p := newPublisher(t, bareCatalog)
	install := []string{"install", "-o", "yaml", "--via", "manifests", "--key", p.publicKey}
	p.run("release", "--versions", "1.0.0").expect(t, 0, "Published:", "")
	if o := p.run(install...); o.status != 1 || o.stdout != "" {
		t.Errorf("unsigned: %+v", o)
	}

	catalog := fixture.Tags(t, p.registry, "sample-operator-catalog")["sample-operator-catalog:latest"]
	p.run("sign", catalog, "--sign-key", p.key).expect(t, 0, "Signed:    3 images", "")
	p.run(install...).expect(t, 0, "kind: Deployment", "")

	_, another := fixture.KeyPair(t)
	fixture.WriteFile(t, p.publicKey, another)
	if o := p.run(install...); o.status != 1 || o.stdout != "" {
		t.Errorf("with another key: %+v", o)
	}
}

func TestEachCommandReportsInJSONAlsoWhenItFails(t *testing.T) {
	p := newPublisher(t, bareCatalog)
	commands := [][]string{
		{"status"},
		{"verify"},
		{"rebuild", "--versions", "1.0.0", "--reason", "A CVE."},
		{"withdraw", "1.0.0", "--reason", "Faulty."},
		{"mirror", p.registry, p.host + "/copy", "--cluster-files", p.dir + "/cluster"},
	}
	runAll := func(status int) {
		for _, command := range commands {
			o := p.run(append(command, "-o", "json")...)
			var report struct {
				Error  string
				Failed []struct{ Error string }
			}
			err := json.Unmarshal([]byte(o.stdout), &report)
			saysWhy := report.Error != "" || len(report.Failed) > 0
			if err != nil || o.status != status || saysWhy != (status == 1) {
				t.Errorf("%s: %v, %+v", command[0], err, o)
			}
		}
	}

	runAll(1)
	p.run("release", "--versions", "1.0.0").expect(t, 0, "Published:", "")
	runAll(0)
}

func TestFlagsWinOverTheConfigsPublishKeys(t *testing.T) {
	p := newPublisher(t, "publish: {catalogBase: scratch, platforms: [linux/arm64]}")
	p.run("release", "--versions", "1.0.0").expect(t, 0, "Published:", "")
	p.run("release", "--versions", "1.1.0", "--platform", "linux/amd64").expect(t, 0, "Published:", "")

	for tag, arch := range map[string]string{"v1.0.0": "arm64", "v1.1.0": "amd64"} {
		config, err := fixture.Pull(t, p.registry+"/sample:"+tag, arch).ConfigFile()
		if err != nil || config.Architecture != arch {
			t.Errorf("%s is not for %s: %v", tag, arch, err)
		}
	}
}

func TestKeysAsPeopleGiveThem(t *testing.T) {
	p := newPublisher(t, bareCatalog)
	private := fixture.ReadFile(t, p.key)
	release := func(key string) outcome { return p.run("release", "--versions", "1.0.0", "--sign-key="+key) }

	release("").expect(t, 2, "", "the name is empty")
	release("env://UNSET_KEY").expect(t, 1, "", "UNSET_KEY is empty")
	release(p.publicKey).expect(t, 1, "", "give cosign.key")
	if o := release(private); o.status != 1 || strings.Contains(o.stderr, "-----") {
		t.Errorf("the key itself as an argument gives %+v", o)
	}

	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword+"\n")
	release(p.key).expect(t, 1, "", "ends with a space or a line break")
	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword)

	t.Setenv("PASTED_KEY", "\ufeff  "+strings.ReplaceAll(private, "\n", "\r\n  "))
	release("env://PASTED_KEY").expect(t, 0, "Key:       sha256:", "")
	p.run("verify", "--key", p.publicKey).expect(t, 0, "ours are signed", "")
	p.run("verify", "--key", p.key).expect(t, 1, "", "give the public key")
}
