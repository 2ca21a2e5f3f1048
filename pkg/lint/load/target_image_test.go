package load_test

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest"
	"github.com/agones-operator/agones-olm/pkg/lint/linttest/edit"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/test/fixture"
)

const configsLabel = "operators.operatorframework.io.index.configs.v1"

func withLayer(t *testing.T, image v1.Image, archive []byte) v1.Image {
	t.Helper()
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil })
	fixture.Must(t, err)
	image, err = mutate.AppendLayers(image, layer)
	fixture.Must(t, err)
	return image
}

func imageOf(t *testing.T, labels map[string]string, layers ...fileset.Set) v1.Image {
	t.Helper()
	image, err := mutate.Config(empty.Image, v1.Config{Labels: labels})
	fixture.Must(t, err)

	for _, files := range layers {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		fixture.Must(t, w.AddFS(files.FS()))
		fixture.Must(t, w.Close())
		image = withLayer(t, image, archive.Bytes())
	}
	return image
}

func bundleImage(t *testing.T) v1.Image {
	files := linttest.Bundle(t)
	return imageOf(t, load.ReadBundle(load.Source{Name: "."}, files.FS(), load.NewCache()).Annotations, files)
}

func serving(image v1.Image) load.Pull {
	return func(string) (v1.Image, error) { return image, nil }
}

func checkImage(t *testing.T, image v1.Image) lint.Report {
	t.Helper()
	return linttest.CheckTargets(t, linttest.Checker(t), serving(image), "example.com/widgets:v1")
}

func TestLayersAreAppliedInOrder(t *testing.T) {
	junk := []byte("[")
	catalog := linttest.Catalog(t,
		edit.File(".wh..wh..opq").Put(""),
		edit.Catalog.Swap("defaultChannel: stable", "defaultChannel: fast"),
	)
	image := imageOf(t, map[string]string{configsLabel: "/configs/"},
		fileset.Set{"bin/opm": junk, "configs/old/a.yaml": junk, "configs/b.yaml": junk, "configs/widgets/c.yaml": junk},
		fileset.Set{"configs/.wh.old": nil, "configs/.wh.b.yaml": nil},
		catalog.Under("configs/widgets"),
	)

	report := checkImage(t, image)
	if len(report.Findings) != 1 {
		t.Error(report.Findings)
	}
	linttest.Refuses(t, report, "example.com/widgets:v1/configs/widgets/catalog.yaml:3: error: the default channel")
}

func TestImagesWithoutLabels(t *testing.T) {
	report := checkImage(t, imageOf(t, nil, linttest.Bundle(t)))
	got := linttest.Written(t, report, "text")
	if report.Failed(false) || !strings.Contains(got, "[image-labels]") {
		t.Error(got)
	}

	_, err := load.FindTargets("example.com/other:v1", serving(imageOf(t, nil, fileset.Set{"bin/sh": nil})))
	if err == nil || !strings.Contains(err.Error(), "neither a bundle nor a catalog") {
		t.Errorf("got %v", err)
	}
}

func TestAnImagePastTheLimitsIsRefusedFromItsHeaders(t *testing.T) {
	for want, header := range map[string]tar.Header{
		"manifests/a.yaml: larger than the limit of 64 MiB": {Name: "../manifests/a.yaml", Size: 1 << 30},
		"unpacks to more than the limit of 4 GiB":           {Name: "elsewhere", Size: 5 << 30},
		"manifests/a.yaml is not a regular file":            {Name: "manifests/a.yaml", Typeflag: tar.TypeSymlink, Linkname: "b.yaml"},
		"unexpected EOF":                                    {Name: "manifests/a.yaml", Size: 10},
	} {
		var archive bytes.Buffer
		fixture.Must(t, tar.NewWriter(&archive).WriteHeader(&header))
		linttest.Refuses(t, checkImage(t, withLayer(t, bundleImage(t), archive.Bytes())), want)
	}
}

// writeLayout puts the bundle in dist/, beside an operator's image and a catalog that has two tags.
func writeLayout(t *testing.T, bundle v1.Image) {
	named := func(name string) layout.Option {
		return layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": name})
	}
	operator := imageOf(t, nil, fileset.Set{"bin/operator": nil})
	catalog := imageOf(t, map[string]string{configsLabel: "/configs"}, linttest.Catalog(t).Under("configs"))
	platforms := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: catalog})

	linttest.OnDisk(t, fileset.Set{"README.md": nil})
	dist, err := layout.Write("dist", empty.Index)
	fixture.Must(t, err)
	fixture.Must(t, dist.AppendImage(operator, named("operator:v1.2.0")))
	fixture.Must(t, dist.AppendImage(bundle, named("bundle:v1.2.0")))
	fixture.Must(t, dist.AppendIndex(platforms, named("catalog:latest")))
	fixture.Must(t, dist.AppendIndex(platforms, named("catalog:permanent")))
}

func TestLayout(t *testing.T) {
	writeLayout(t, bundleImage(t))
	expectTargets(t, map[string]string{
		".":                      "bundle dist:bundle:v1.2.0; catalog dist:catalog:latest/configs",
		"dist/":                  "bundle dist:bundle:v1.2.0; catalog dist:catalog:latest/configs",
		"dist:permanent":         "catalog dist:catalog:permanent/configs",
		"oci:dist:bundle:v1.2.0": "bundle dist:bundle:v1.2.0",
		"dist:operator:v1.2.0":   "the OCI layout dist has no bundle or catalog image operator:v1.2.0",
	})
	linttest.Passes(t, linttest.CheckTargets(t, linttest.Checker(t), nil, "dist"))
}

func TestALayoutThatLacksALayer(t *testing.T) {
	bundle := bundleImage(t)
	writeLayout(t, bundle)
	manifest, err := bundle.Manifest()
	fixture.Must(t, err)
	fixture.Must(t, os.Remove(filepath.Join("dist/blobs/sha256", manifest.Layers[0].Digest.Hex)))

	report := linttest.CheckTargets(t, linttest.Checker(t), nil, "dist")
	linttest.Refuses(t, report, "dist:bundle:v1.2.0: error: cannot unpack the image")
}
