package oci

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Platform is linux/ARCH.
type Platform string

var architectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

// ParsePlatforms reads names such as linux/arm64 or arm64, and returns each once, in order.
func ParsePlatforms(names []string) ([]Platform, error) {
	var platforms []Platform
	for _, name := range names {
		arch := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(name), "linux/"), "/v8")
		if !slices.Contains(architectures, arch) {
			return nil, fmt.Errorf("%q is not a platform; choose from linux/%s", name, strings.Join(architectures, ", linux/"))
		}
		platforms = append(platforms, Platform("linux/"+arch))
	}
	slices.Sort(platforms)
	return slices.Compact(platforms), nil
}

func (p Platform) spec() v1.Platform {
	os, arch, _ := strings.Cut(string(p), "/")
	return v1.Platform{OS: os, Architecture: arch}
}

// Base is what one platform's image is built on.
type Base struct {
	Platform Platform
	// name and digest are set for a ready-made image.
	name, digest string
	config       v1.ConfigFile
	layers       []v1.Layer
}

// Scratch returns empty bases.
func Scratch(platforms []Platform) []Base {
	var bases []Base
	for _, platform := range platforms {
		bases = append(bases, Base{Platform: platform})
	}
	return bases
}

// Bases returns what a ready-made image has of the platforms, and the platforms that it lacks.
func Bases(name string, artifact Artifact, platforms []Platform) (bases []Base, lacking []Platform, err error) {
	for i, platform := range platforms {
		img, err := forPlatform(artifact, platform, i == 0)
		if err != nil {
			return nil, nil, err
		}
		if img == nil {
			lacking = append(lacking, platform)
			continue
		}
		config, err := img.ConfigFile()
		if err != nil {
			return nil, nil, err
		}
		digest, err := img.Digest()
		if err != nil {
			return nil, nil, err
		}
		layers, err := img.Layers()
		if err != nil {
			return nil, nil, err
		}
		bases = append(bases, Base{Platform: platform, name: name, digest: digest.String(), config: *config, layers: layers})
	}
	return bases, lacking, nil
}

// LaidOn returns a ready-made image with the layers of b on top.
func (b Base) LaidOn(image Base) Base {
	image.layers = slices.Concat(image.layers, b.layers)
	image.config.History = slices.Clone(image.config.History)
	for range b.layers {
		image.config.History = append(image.config.History, v1.History{CreatedBy: "agones-olm"})
	}
	return image
}

// forPlatform returns nil if there is no such image. One that names no platform counts only if orUnnamed is set.
func forPlatform(artifact Artifact, platform Platform, orUnnamed bool) (v1.Image, error) {
	switch a := artifact.(type) {
	case v1.ImageIndex:
		index, err := a.IndexManifest()
		if err != nil {
			return nil, err
		}
		for _, child := range index.Manifests {
			if child.MediaType.IsImage() && child.Platform != nil && child.Platform.Satisfies(platform.spec()) {
				return a.Image(child.Digest)
			}
		}
	case v1.Image:
		config, err := a.ConfigFile()
		if err != nil {
			return nil, err
		}
		standsIn := orUnnamed && config.Architecture == ""
		if standsIn || config.Architecture == platform.spec().Architecture {
			return a, nil
		}
	}
	return nil, nil
}

func (b Base) extend(top blob, about About, configure func(*v1.Config)) (v1.Image, error) {
	notes := about.annotations()
	if b.name != "" {
		notes[annotationPrefix+"base.name"] = b.name
		notes[annotationPrefix+"base.digest"] = b.digest
	}

	spec := b.Platform.spec()
	created := v1.Time{Time: about.Created.UTC()}
	config := &v1.ConfigFile{
		OS: spec.OS, Architecture: spec.Architecture, Variant: b.config.Variant, Created: created,
		RootFS: v1.RootFS{Type: "layers"}, Config: *b.config.Config.DeepCopy(),
	}
	labels := map[string]string{}
	for key, value := range config.Config.Labels {
		// quay.io would expire our tags, or freeze "latest", on the word of the base's labels.
		if !strings.HasPrefix(key, "quay.") && !strings.HasPrefix(key, annotationPrefix) {
			labels[key] = value
		}
	}
	maps.Copy(labels, about.Labels)
	maps.Copy(labels, notes)
	config.Config.Labels = labels
	configure(&config.Config)

	emptyOCI := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	img, err := mutate.ConfigFile(emptyOCI, config)
	if err != nil {
		return nil, err
	}
	layers, err := b.addenda(top, created)
	if err != nil {
		return nil, err
	}
	img, err = mutate.Append(img, layers...)
	if err != nil {
		return nil, err
	}
	return mutate.Annotations(img, notes).(v1.Image), nil
}

// addenda gives every layer an OCI media type and exactly one history entry, which quay.io requires.
func (b Base) addenda(top blob, created v1.Time) ([]mutate.Addendum, error) {
	ours, err := top.layer()
	if err != nil {
		return nil, err
	}
	history := slices.DeleteFunc(slices.Clone(b.config.History), func(h v1.History) bool { return h.EmptyLayer })
	var addenda []mutate.Addendum
	for i, layer := range append(slices.Clone(b.layers), ours) {
		mediaType, err := layer.MediaType()
		if err != nil {
			return nil, err
		}
		switch mediaType {
		case types.DockerLayer:
			mediaType = types.OCILayer
		case types.DockerUncompressedLayer:
			mediaType = types.OCIUncompressedLayer
		}
		addendum := mutate.Addendum{Layer: layer, MediaType: mediaType, History: v1.History{Created: created, CreatedBy: "agones-olm"}}
		if i < len(b.layers) && len(history) == len(b.layers) {
			addendum.History = history[i]
		}
		addenda = append(addenda, addendum)
	}
	return addenda, nil
}
