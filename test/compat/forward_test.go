//go:build compat

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// firstGeneration is the last release whose operator is of the first generation. It published 1.0.0, 1.1.0 and 1.1.1, signed.
var firstGeneration = filepath.Join(releasedDir, "3c8436f")

// onlyForward checks that whatever today's program does to that registry, no edge leads back to one of its operators.
func onlyForward(t *testing.T, program string) {
	for name, test := range map[string]func(*testing.T, string){
		"a late patch":                   latePatch,
		"a late patch that must wait":    latePatchWithoutTheLaterCharts,
		"a rebuild":                      rebuildOfOneVersion,
		"withdrawing and putting back":   withdrawals,
		"a moved latest":                 movedLatest,
		"another package":                anotherPackage,
		"a trimmed mirror":               trimmedMirror,
		"the images of a killed release": leftovers,
	} {
		t.Run(name, func(t *testing.T) { test(t, program) })
	}
}

// patchRepository has 1.0.1, which comes out after the later minor, and the other charts.
func patchRepository(t *testing.T, others ...string) string {
	charts := []fixture.Chart{fixture.Sample(t, "1.0.0").As("1.0.1")}
	for _, v := range others {
		charts = append(charts, fixture.Sample(t, v))
	}
	return fixture.Repository(t, charts...)
}

// expectOnlyForward takes each operator's generation from the published CSV, and not from the record that the program goes by.
func expectOnlyForward(t *testing.T, p project) {
	t.Helper()
	content := p.catalog(t)
	generations := map[string]int{}
	for _, b := range content.Bundles {
		properties, err := property.Parse(b.Properties)
		fixture.Must(t, err)
		generations[b.Name] = operator.GenerationIn(properties.CSVMetadatas[0].Annotations)
	}

	published := catalog.Graph(content)[0]
	fixture.Must(t, published.Verify())
	for _, edge := range published.Edges() {
		if generations[edge.To.CSVName(published.Name)] < generations[edge.From.CSVName(published.Name)] {
			t.Errorf("%s leads to the older operator of %s", edge.From, edge.To)
		}
	}
}

func expectIn(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// refuses runs a command that must fail with the text, and change no tag.
func (p project) refuses(t *testing.T, text string, args ...string) {
	t.Helper()
	before := p.tags(t)
	_, printed := p.outputs(t, 1, slices.Concat(args, p.writeFlags())...)
	expectIn(t, printed, text)
	expectSame(t, "tags", before, p.tags(t))
}

func (p project) forgetCharts(t *testing.T) {
	t.Helper()
	for _, dir := range []string{"charts", "bundles", "catalog"} {
		fixture.Must(t, os.RemoveAll(filepath.Join(p.dir, dir)))
	}
}

func latePatch(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	before, repo := p.tags(t), patchRepository(t)

	planned := p.write(t, 0, "release", "--repo", repo, "--dry-run")
	expectIn(t, planned, "sample:v1.1.1-1", "Rebuild:   1.1.0-1, 1.1.1-1, so that no upgrade from 1.0.1 leads to an older operator")
	expectSame(t, "after a dry run, tags", before, p.tags(t))

	done := p.release(t, "1.0.1", "--repo", repo, "--platform", "linux/amd64")
	expectSame(t, "published", "1.0.1 1.1.0-1 1.1.1-1", done.published())
	expectSame(t, "rebuilt", "[{1.1.0-1 1.1.0 1.0.1} {1.1.1-1 1.1.1 1.0.1}]", fmt.Sprint(done.Rebuilt))
	fixture.Pull(t, p.store+"/org/sample:v1.1.1-1", "arm64")
	expectOnlyForward(t, p)
	expectImagesKept(t, p, before)
	p.verify(t)

	if again := p.release(t, "1.0.1", "--repo", repo); again.Catalog.Updated {
		t.Errorf("a second run did something: %+v", again)
	}
	expectSame(t, "the next minor", nextVersion, p.release(t, nextVersion).published())
	expectOnlyForward(t, p)
}

func latePatchWithoutTheLaterCharts(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	p.forgetCharts(t)

	p.refuses(t, "clusters would upgrade from it to 1.1.1, whose operator is older",
		"release", "--versions", "1.0.1", "--repo", patchRepository(t, "1.1.0"), "--catalog-base", registryHost+"/"+catalogBase)

	done := p.release(t, "1.0.1", "--repo", patchRepository(t, "1.1.0", "1.1.1"))
	expectSame(t, "published", "1.0.1 1.1.0-1 1.1.1-1", done.published())
	expectSame(t, "the project's charts", []string{"lock.yaml", "sample-1.0.1.tgz"}, fileNames(t, filepath.Join(p.dir, "charts/sample")))
	expectOnlyForward(t, p)
}

func rebuildOfOneVersion(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	expectSame(t, "published", "1.1.0-1 1.1.1-1", p.report(t, "rebuild", "--versions", "1.1.0", "--reason", "A CVE.").published())
	expectOnlyForward(t, p)
	p.verify(t)
}

func withdrawals(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	p.write(t, 0, "withdraw", "1.1.1", "--reason", "Faulty.")
	expectSame(t, "published", "1.0.1 1.1.0-1", p.release(t, "1.0.1", "--repo", patchRepository(t)).published())

	p.refuses(t, "to 1.1.1, whose operator is older", "withdraw", "1.1.1", "--undo")
	p.refuses(t, "to 1.1.0, whose operator is older", "withdraw", "1.1.0-1", "--reason", "Faulty.")

	p.report(t, "rebuild", "--versions", "1.1.1", "--reason", "Fixed.")
	p.write(t, 0, "withdraw", "1.1.1", "--undo")
	expectOnlyForward(t, p)
}

// movedLatest points "latest" back at the release's own catalog, which has no lineage.
func anotherPackage(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	before, shared := p.tags(t), registryHost+"/"+movingTag
	p.run(t, 0, "verify", "--catalog", shared, "--key", publicKey)
	p.write(t, 0, "add", fixture.Bundle{Version: "1.0.0"}.Folder(t), "--catalog", shared)

	expectSame(t, "published", nextVersion, p.release(t, nextVersion).published())
	expectIn(t, p.run(t, 0, "status", "--catalog", shared), "widgets.v1.0.0", "sample-operator.v1.0.0")
	expectOnlyForward(t, p)
	expectImagesKept(t, p, before)
	p.verify(t)
}

func movedLatest(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	theirs := p.tags(t)[movingTag]
	p.write(t, 0, "withdraw", "1.1.0", "--reason", "Faulty.")
	ours := p.tags(t)[movingTag]
	fixture.Must(t, crane.Tag(p.store+"/"+movingTag+"@"+theirs, "latest"))

	p.release(t, "<"+nextVersion)
	expectSame(t, "latest", ours, p.tags(t)[movingTag])
	p.verify(t)
}

func trimmedMirror(t *testing.T, program string) {
	p := restoreProject(t, program, firstGeneration)
	mirror := func(versions string) string {
		return p.run(t, 0, "mirror", namespace, registryHost+"/inside", "--versions", versions, "--sign-key", privateKey)
	}
	mirror("<=1.1.0")

	p.release(t, "1.0.1", "--repo", patchRepository(t))
	expectIn(t, mirror("1.0.1"), "Hops:      1.1.0-1,")
}

func leftovers(t *testing.T, program string) {
	const catalogs = "org/sample-operator-catalog:"
	p := restoreProject(t, program, firstGeneration, catalogs, "org/sample-operator:v1.1.1")
	before := p.tags(t)

	done := p.release(t, "<"+nextVersion)
	expectSame(t, "rebuilt", "[{1.0.0-1 1.0.0 } {1.1.0-1 1.1.0 } {1.1.1-1 1.1.1 }]", fmt.Sprint(done.Rebuilt))
	expectSame(t, "published", "1.0.0-1 1.1.0-1 1.1.1-1", done.published())
	expectImagesKept(t, p, before)
	p.verify(t)
	if again := p.release(t, "<"+nextVersion); again.Catalog.Updated {
		t.Errorf("a second run did something: %+v", again)
	}

	// A run that is asked for the next minor alone publishes nothing of what the killed one has left.
	p = restoreProject(t, program, firstGeneration, catalogs)
	p.forgetCharts(t)
	expectSame(t, "published", nextVersion, p.release(t, nextVersion).published())
}
