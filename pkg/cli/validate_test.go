package cli

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// validateFixture puts a faultless bundle and catalog in a new working folder, with damaged copies beside them.
func validateFixture(t *testing.T) {
	t.Helper()
	linttest.OnDisk(t,
		linttest.Bundle(t).Under("bundle"),
		linttest.Bundle(t, edit.CSV.Swap("Application Runtime", "Games")).Under("games"),
		linttest.Bundle(t, edit.Service.Swap("ports:", "selectors: {}\n  ports:")).Under("doubtful"),
		linttest.Bundle(t, edit.Service.Swap("8443", "70000")).Under("refused"),
		linttest.Catalog(t).Under("catalog"),
		linttest.Catalog(t, edit.Catalog.Swap("stable", "fast", "stable", "fast")).Under("renamed"),
	)
}

func replaceIn(t *testing.T, path, old, new string) {
	t.Helper()
	fixture.WriteFile(t, path, strings.ReplaceAll(fixture.ReadFile(t, path), old, new))
}

// expectValidate runs the command. Findings belong on stdout, and a failure to get that far on stderr.
func expectValidate(t *testing.T, args string, status int, want string) {
	t.Helper()
	var stdout, stderr strings.Builder
	got := Run(t.Context(), append([]string{"validate"}, strings.Fields(args)...), nil, &stdout, &stderr)
	said, silent := stdout.String(), stderr.String()
	if strings.HasPrefix(want, "Error:") {
		said, silent = silent, said
	}
	if got != status || !strings.Contains(said, want) || silent != "" {
		t.Errorf("validate %s: want status %d and %q, got %d with\n%s%s", args, status, want, got, &stdout, &stderr)
	}
}

func TestValidate(t *testing.T) {
	validateFixture(t)
	for _, tc := range []struct {
		args   string
		status int
		want   string
	}{
		{"bundle/ catalog --strict", 0, "Checked 1 bundle and 1 catalog"},
		{"games", 1, "games/manifests/csv.yaml:16: error:"},
		{"games --select scorecard,deployment", 0, "with 7 rules"},
		{"games --skip categories", 0, "Installs: yes\n"},
		{"games --skip operatorframework,scorecard", 0, "Installs: yes\n"},
		{"refused --skip object-accepted", 0, "Installs: unknown, because not everything was checked\n"},
		{"games --fail-on install", 0, "Advice:   1 finding\n"},
		{"games refused --fail-on install", 1, "Installs: no, because of 2 findings in refused\n"},
		{"renamed --against catalog --fail-on install", 1, "Upgrades: no, because of 1 finding\n"},
		{"doubtful --fail-on warning", 1, "0 errors, 1 warning"},
		{"doubtful", 0, "0 errors, 1 warning"},
		{"doubtful --strict", 1, "0 errors, 1 warning"},
		{"games -o json", 1, `"kind": "TestList"`},
		{"games -o junit", 1, `<failure message="1 error">`},
		{"games -o github", 1, "::error file=games/manifests/csv.yaml,line=16,title=categories::"},
		{"games -o sarif", 1, `"ruleId": "categories"`},
		{"games --verbose", 1, "[categories]"},
		{"renamed --against catalog/catalog.yaml", 1, "channel stable of widgets is gone"},
		{"bundle --against catalog", 0, "widgets.v1.2.0 is in the catalog already."},
		{"-C catalog catalog.yaml", 0, "Checked 1 catalog"},
		{"--list", 0, "\n  stranded-v0\n"},

		{"bundel", 1, "Error: bundel: no such file or folder"},
		{"", 1, "Error: there is nothing to validate"},
		{"catalog --against old", 1, "Error: --against: old: no such file or folder"},
		{"catalog --against=", 2, "Error: a target is empty"},
		{"bundle --baseline=", 2, "Error: --baseline is empty"},
		{"bundle --baseline known.sarif", 1, "Error: --baseline: open known.sarif: no such file"},
		{"bundle --baseline catalog/catalog.yaml", 1, "Error: --baseline: catalog/catalog.yaml: not a SARIF report"},
		{"bundle -o yaml", 2, `Error: there is no output format "yaml"`},
		{"bundle --select scorcard", 2, `Error: --select: there is no suite or rule "scorcard"; the nearest is "scorecard"`},
		{"bundle --skip scorcard", 2, `Error: --skip: there is no suite or rule "scorcard"`},
		{"bundle --skip bundle-load", 2, "Error: --skip: cannot skip bundle-load"},
		{"bundle --select scorecard --skip scorecard", 2, "Error: --skip scorecard leaves no rule"},
		{"bundle --fail-on never", 2, `Error: --fail-on: there is no level "never"`},
		{"bundle --fail-on install --strict", 2, "Error: --strict means --fail-on warning"},
		{"bundle --select catalog", 2, "Error: no rule of --select catalog applies"},
	} {
		expectValidate(t, tc.args, tc.status, tc.want)
	}
}

func TestValidateTakesWaiversFromTheProjectsConfig(t *testing.T) {
	validateFixture(t)
	if status := Run(t.Context(), []string{"init"}, nil, io.Discard, io.Discard); status != 0 {
		t.Fatalf("init gave status %d", status)
	}
	expectValidate(t, "games", 1, "[categories]")
	replaceIn(t, "config/agones.yaml", "\nchart:", "\nwaivers: [{rule: categories, reason: None fits.}]\nchart:")
	expectValidate(t, "games", 0, "categories is waived (1 finding): None fits.")
}

func TestValidateTakesAConfigWithOnlyWaivers(t *testing.T) {
	validateFixture(t)
	const waivers = "waivers:\n- rule: categories\n  reason: None fits.\n"
	for _, text := range []string{waivers, "formatVersion: 1\n" + waivers, "\ufeff" + strings.ReplaceAll(waivers, "\n", "\r\n")} {
		fixture.WriteFile(t, "waivers.yaml", text)
		expectValidate(t, "games --config waivers.yaml", 0, "categories is waived (1 finding): None fits.")
	}

	fixture.WriteFile(t, "waivers.yaml", "waivers:\n- rule: categories\n")
	expectValidate(t, "games --config waivers.yaml", 1, "Error: waivers.yaml: line 2: waivers[0].reason is missing")
}

func TestValidateFromABaseline(t *testing.T) {
	validateFixture(t)
	var known strings.Builder
	Run(t.Context(), []string{"validate", "games", "-o", "sarif"}, nil, &known, io.Discard)
	fixture.WriteFile(t, "known.sarif", known.String())

	expectValidate(t, "./games/ --baseline known.sarif --strict", 0, "The baseline hides 1 finding.")
	replaceIn(t, "games/manifests/service.yaml", "8443", "70000")
	expectValidate(t, "games --baseline known.sarif", 1, "[object-accepted]")
}

func catalogImage(t *testing.T) v1.Image {
	t.Helper()
	var archive bytes.Buffer
	fixture.Must(t, tar.NewWriter(&archive).AddFS(linttest.Catalog(t).Under("catalog").FS()))

	labels := map[string]string{"operators.operatorframework.io.index.configs.v1": "/catalog"}
	image, err := mutate.Config(empty.Image, v1.Config{Labels: labels})
	fixture.Must(t, err)
	image, err = mutate.AppendLayers(image, static.NewLayer(archive.Bytes(), types.DockerUncompressedLayer))
	fixture.Must(t, err)
	return image
}

func TestValidateAnImage(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	reference := strings.TrimPrefix(server.URL, "http://") + "/widgets/catalog"

	client, err := registryClient("")
	fixture.Must(t, err)
	fixture.Must(t, client.Create(t.Context(), reference+":v1", catalogImage(t)))

	validateFixture(t)
	expectValidate(t, reference+":v1", 0, "Checked 1 catalog")
	expectValidate(t, "renamed --against https://"+reference+":v1/", 1, "channel stable of widgets is gone")
	expectValidate(t, reference+":v2", 1, "Error: reading "+reference+":v2")
}
