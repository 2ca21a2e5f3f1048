package check

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func layerOf(archive []byte) v1.Layer {
	return must(tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }))
}

func imageOf(labels map[string]string, layers ...fileset.Set) v1.Image {
	image := must(mutate.Config(empty.Image, v1.Config{Labels: labels}))
	for _, files := range layers {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		must(0, w.AddFS(files.FS()))
		must(0, w.Close())
		image = must(mutate.AppendLayers(image, layerOf(archive.Bytes())))
	}
	return image
}

func serving(image v1.Image) Pull { return func(string) (v1.Image, error) { return image, nil } }

func bundleImage(t *testing.T, edits ...edit) v1.Image {
	files := fixture(t, "bundle", edits...)
	return imageOf(loadBundle(".", files.FS()).annotations, files)
}

func TestLayersAreAppliedInOrder(t *testing.T) {
	junk := []byte("[")
	image := imageOf(map[string]string{configsLabel: "/configs/"},
		fileset.Set{"bin/opm": junk, "configs/old/a.yaml": junk, "configs/b.yaml": junk, "configs/widgets/c.yaml": junk},
		fileset.Set{"configs/.wh.old": nil, "configs/.wh.b.yaml": nil},
		fixture(t, "catalog", put(".wh..wh..opq", ""), swap(catalogPath, "defaultChannel: stable", "defaultChannel: fast")).Under("configs/widgets"))
	report := checkTargets(t, checker(t), serving(image), "example.com/catalog:v1")
	if len(report.Findings) != 1 {
		t.Error(report.Findings)
	}
	refusal(t, report, "example.com/catalog:v1/configs/widgets/catalog.yaml:3: error: the default channel")
}

func TestImagesWithoutLabels(t *testing.T) {
	report := checkTargets(t, checker(t), serving(imageOf(nil, fixture(t, "bundle"))), "example.com/bundle:v1")
	if report.Failed(false) || !strings.Contains(written(t, report, "text"), "[image-labels]") {
		t.Error(written(t, report, "text"))
	}
	if _, err := Find("example.com/other:v1", serving(imageOf(nil, fileset.Set{"bin/sh": nil}))); err == nil || !strings.Contains(err.Error(), "neither a bundle nor a catalog") {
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
		must(0, tar.NewWriter(&archive).WriteHeader(&header))
		image := must(mutate.AppendLayers(bundleImage(t), layerOf(archive.Bytes())))
		refusal(t, checkTargets(t, checker(t), serving(image), "example.com/bundle:v1"), want)
	}
}

func TestLayout(t *testing.T) {
	bundle := bundleImage(t)
	catalog := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: imageOf(map[string]string{configsLabel: "/configs"}, fixture(t, "catalog").Under("configs"))})
	onDisk(t, fileset.Set{"README.md": nil})
	dist := must(layout.Write("dist", empty.Index))
	named := func(name string) layout.Option { return layout.WithAnnotations(map[string]string{refAnnotation: name}) }
	must(0, dist.AppendImage(imageOf(nil, fileset.Set{"bin/operator": nil}), named("operator:v1.2.0")))
	must(0, dist.AppendImage(bundle, named("bundle:v1.2.0")))
	must(0, dist.AppendIndex(catalog, named("catalog:latest")))
	must(0, dist.AppendIndex(catalog, named("catalog:permanent")))
	for arg, want := range map[string]string{
		".":                      "bundle dist:bundle:v1.2.0; catalog dist:catalog:latest/configs",
		"dist/":                  "bundle dist:bundle:v1.2.0; catalog dist:catalog:latest/configs",
		"dist:permanent":         "catalog dist:catalog:permanent/configs",
		"oci:dist:bundle:v1.2.0": "bundle dist:bundle:v1.2.0",
		"dist:operator:v1.2.0":   "the OCI layout dist has no bundle or catalog image operator:v1.2.0",
	} {
		if diff := cmp.Diff(want, describeTargets(Find(arg, noRegistry))); diff != "" {
			t.Errorf("%s: %s", arg, diff)
		}
	}
	if got := written(t, checkTargets(t, checker(t), nil, "dist"), "text"); !strings.HasSuffix(got, "0 errors, 0 warnings.\n") {
		t.Error(got)
	}
	must(0, os.Remove(filepath.Join("dist/blobs/sha256", must(must(bundle.Layers())[0].Digest()).Hex)))
	refusal(t, checkTargets(t, checker(t), nil, "dist"), "dist:bundle:v1.2.0: error: cannot unpack the image")
}
