package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const (
	upstream = "registry.example.com/sample"
	server   = upstream + "/lobby-server"
	sidecar  = upstream + "/lobby-sidecar"
	studio   = "mirror.example.com/studio"
)

// mirroring takes each source, and then its mirror.
func mirroring(pairs ...string) func(*config.Config) {
	return func(cfg *config.Config) {
		for pair := range slices.Chunk(pairs, 2) {
			cfg.Images.Mirrors = append(cfg.Images.Mirrors, config.Mirror{Source: pair[0], Mirror: pair[1]})
		}
	}
}

func expectErrors(t *testing.T, r *rules.Release, want string) {
	t.Helper()
	linttest.ExpectErrors(t, linttest.Checker(t).Release(r).Findings, want)
}

// operands lists the related images that the sample's values declare.
func operands(r *rules.Release) string {
	var images []string
	for _, related := range r.Bundle.CSV.Spec.RelatedImages[1:] {
		if image, ofChart := strings.CutSuffix(related.Image, ":1.2.0"); ofChart {
			images = append(images, image)
		}
	}
	return strings.Join(images, " ")
}

func TestAMirrorMayRenameAnImage(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*config.Config)
		want   string
	}{
		"one that is passed on": {mirroring(sidecar, studio+"/helper"), studio + "/helper " + server},
		"a container's":         {mirroring(server, studio+"/main"), studio + "/main " + sidecar},
		"to Docker Hub":         {mirroring(sidecar, "docker.io/helper"), "docker.io/helper " + server},
		"two alike": {
			mirroring(server, studio+"/a/app", sidecar, studio+"/b/app"),
			studio + "/a/app " + studio + "/b/app",
		},
		"each as the other": {
			mirroring(server, studio+"/lobby-sidecar", sidecar, studio+"/lobby-server"),
			studio + "/lobby-server " + studio + "/lobby-sidecar",
		},
		"after a move": {
			mirroring(upstream, studio, studio+"/lobby-sidecar", studio+"/helper"),
			studio + "/helper " + studio + "/lobby-server",
		},
		"before a move": {
			mirroring(sidecar, upstream+"/helper", upstream, studio),
			studio + "/helper " + studio + "/lobby-server",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := generate(t, fixture.Sample(t, "1.2.0"), c.change)
			expectErrors(t, r, "")
			if got := operands(r); got != c.want {
				t.Errorf("relatedImages has %s, want %s", got, c.want)
			}
		})
	}
}

func TestAReplacementMayRenameAnImage(t *testing.T) {
	// The rules rewrite rendered text, so replacing the hook's image replaces the server's too.
	chart := fixture.Sample(t, "1.2.0").
		Edited(t, "templates/hooks/cleanup.yaml", "registry.example.com/withdrawn/kubectl:1.20", server+":1.2.0")
	replace := func(cfg *config.Config) {
		cfg.Images.Replace = []config.Replacement{{Repository: server, With: studio + "/main:2"}}
	}

	expectErrors(t, generate(t, chart, replace), "")
	expectErrors(t, generate(t, chart, replace, mirroring(studio+"/main", studio+"/other")), "")
}

func TestAMirrorHidesNoUnrenderedImage(t *testing.T) {
	const want = "images-related: no profile renders the image image.voice"
	withVoice := fixture.Sample(t, "1.2.0").Edited(t, "values.yaml", "  server:", "  voice: {name: lobby-voice}\n  server:")

	expectErrors(t, generate(t, withVoice, mirroring(upstream+"/lobby-voice", studio+"/talk")), want)
	expectErrors(t, generate(t, withVoice, mirroring(sidecar, studio+"/lobby-voice")), want)
}

func TestARegistryAloneIsNoMirrorOfARepository(t *testing.T) {
	const want = "images-related: the mirror of the image image.server is the registry mirror.example.com, with no repository"
	expectErrors(t, generate(t, fixture.Sample(t, "1.2.0"), mirroring(server, "mirror.example.com")), want)
}
