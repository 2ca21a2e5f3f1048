//go:build compat && pins

package compat

import (
	"archive/zip"
	"flag"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/agones-operator/agones-olm/test/fixture"
)

var release = flag.String("release", "", "the commit or tag to pin")

// TestPin is "make pins". It is a test so that it can share the fixtures.
func TestPin(t *testing.T) {
	commit := strings.TrimSpace(output(t, "git", "rev-parse", "--verify", "--short=7", *release+"^{commit}"))
	source := checkOut(t, commit)
	program := source.build(t)

	used := sampleProject(t, program)
	commands := commandFacts(t, source)
	if strings.Contains(commands.String(), "sign-key") {
		private, public := fixture.KeyPair(t)
		fixture.WriteFile(t, filepath.Join(used.dir, privateKey), private)
		fixture.WriteFile(t, filepath.Join(used.dir, publicKey), public)
	}
	used.release(t, "<"+nextVersion)

	pins := map[string]string{
		commandsPin: commands.String(),
		configPin:   configFacts(t, source).String(),
		jsonPin:     outputFacts(t, program).String(),
		projectPin:  zipped(t, used.dir),
		registryPin: zipped(t, used.saveRegistry(t)),
	}
	for name, content := range pins {
		fixture.WriteFile(t, filepath.Join(releasedDir, commit, name), content)
	}
}

func checkOut(t *testing.T, commit string) tree {
	t.Helper()
	dir := t.TempDir()
	archive := filepath.Join(t.TempDir(), "source.tar")
	output(t, "git", "archive", "--output", archive, commit)
	output(t, "tar", "-xf", archive, "-C", dir)
	return tree(dir)
}

// saveRegistry copies every tagged image to an OCI layout, and returns its folder.
func (p project) saveRegistry(t *testing.T) string {
	t.Helper()
	saved, err := layout.Write(t.TempDir(), empty.Index)
	fixture.Must(t, err)

	for _, tag := range slices.Sorted(maps.Keys(p.tags(t))) {
		stored, err := crane.Get(p.store + "/" + tag)
		fixture.Must(t, err)

		named := layout.WithAnnotations(map[string]string{tagAnnotation: tag})
		if stored.MediaType.IsIndex() {
			index, err := stored.ImageIndex()
			fixture.Must(t, err)
			fixture.Must(t, saved.AppendIndex(index, named))
		} else {
			image, err := stored.Image()
			fixture.Must(t, err)
			fixture.Must(t, saved.AppendImage(image, named))
		}
	}
	return string(saved)
}

// zipped packs a folder without its files' times.
func zipped(t *testing.T, dir string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for _, name := range fileNames(t, dir) {
		entry, err := archive.Create(name)
		fixture.Must(t, err)
		_, err = io.WriteString(entry, fixture.ReadFile(t, filepath.Join(dir, name)))
		fixture.Must(t, err)
	}
	fixture.Must(t, archive.Close())
	return packed.String()
}

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = string(today)
	cmd.Stderr = t.Output()

	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v; RELEASE must name a commit or tag that this clone has", name, strings.Join(args, " "), err)
	}
	return string(stdout)
}
