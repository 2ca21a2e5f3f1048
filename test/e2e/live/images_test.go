//go:build real

package live

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/agones-operator/agones-olm/test/harness"
)

// imagesVar names an OCI layout, or a HOST/NAMESPACE, that has agonesImages. Without it, Agones's pods do not run.
const imagesVar = "AGONES_OLM_E2E_AGONES_IMAGES"

const (
	releaseImages = "us-docker.pkg.dev/agones-images/release"
	exampleImages = "us-docker.pkg.dev/agones-images/examples"
	gameImage     = "simple-game-server:0.43"
)

func agonesImages() []string {
	images := []string{gameImage}
	for _, program := range []string{"controller", "extensions", "allocator", "ping", "sdk"} {
		for _, version := range []string{oldestAgones, olderAgones, newerAgones} {
			images = append(images, "agones-"+program+":"+version)
		}
	}
	return images
}

// gatherAgonesImages leaves the images as archives in the scratch folder, since the tests cannot reach a registry.
func gatherAgonesImages(scratch string) error {
	source := os.Getenv(imagesVar)
	if source == "" {
		return nil
	}

	for _, name := range agonesImages() {
		image, err := findImage(source, name)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", imagesVar, name, err)
		}
		if err := crane.Save(image, name, filepath.Join(scratch, name+".tar")); err != nil {
			return err
		}
	}
	return nil
}

func findImage(source, name string) (v1.Image, error) {
	if _, err := os.Stat(source); err != nil {
		return crane.Pull(source+"/"+name, crane.WithPlatform(&v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	}

	index, err := layout.ImageIndexFromPath(source)
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	found := slices.IndexFunc(listed.Manifests, func(entry v1.Descriptor) bool {
		return path.Base(entry.Annotations["org.opencontainers.image.ref.name"]) == name
	})
	if found < 0 {
		return nil, fmt.Errorf("the layout %s has no image of that name", source)
	}
	return index.Image(listed.Manifests[found].Digest)
}

var pushAgonesImages sync.Once

func agonesMirrors(t *testing.T) map[string]string {
	if os.Getenv(imagesVar) == "" {
		return nil
	}

	namespace := harness.Registry(t) + "/agones-images"
	pushAgonesImages.Do(func() {
		for _, name := range agonesImages() {
			image, err := crane.Load(harness.Scratch(name + ".tar"))
			harness.Check(t, err)
			harness.Check(t, crane.Push(image, namespace+"/"+name))
		}
	})
	return map[string]string{releaseImages: namespace, exampleImages: namespace}
}
