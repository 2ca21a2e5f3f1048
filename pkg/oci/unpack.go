package oci

import (
	"errors"
	"maps"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/operator"
)

// Unpack returns what a Packer made an artifact from, apart from its own files. With other files, they give the same
// image but for its top layer. No layer is downloaded.
func Unpack(artifact Artifact) ([]Base, About, error) {
	images, err := imagesOf(artifact)
	if err != nil {
		return nil, About{}, err
	}

	var bases []Base
	for _, img := range images {
		base, err := baseOf(img)
		if err != nil {
			return nil, About{}, err
		}
		bases = append(bases, base)
	}
	if len(bases) == 0 {
		return nil, About{}, ErrForeign
	}
	return bases, aboutOf(bases[0].config.Config.Labels, bases[0].config.Created.Time), nil
}

func imagesOf(artifact Artifact) ([]v1.Image, error) {
	index, isIndex := artifact.(v1.ImageIndex)
	if !isIndex {
		img, err := First(artifact)
		return []v1.Image{img}, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}

	var images []v1.Image
	for _, child := range listed.Manifests {
		img, err := index.Image(child.Digest)
		if err != nil {
			return nil, err
		}
		images = append(images, img)
	}
	return images, nil
}

func baseOf(img v1.Image) (Base, error) {
	config, configErr := img.ConfigFile()
	layers, layersErr := img.Layers()
	if err := errors.Join(configErr, layersErr); err != nil {
		return Base{}, err
	}
	if len(layers) == 0 || len(config.History) != len(layers) {
		return Base{}, ErrForeign
	}

	below := len(layers) - 1
	base := Base{
		Platform: Platform(config.OS + "/" + config.Architecture),
		name:     config.Config.Labels[annotationPrefix+"base.name"],
		digest:   config.Config.Labels[annotationPrefix+"base.digest"],
		config:   *config,
		layers:   layers[:below],
	}
	base.config.History = config.History[:below]
	return base, nil
}

func aboutOf(labels map[string]string, created time.Time) About {
	label := func(key string) string { return labels[annotationPrefix+key] }
	kept := maps.Clone(labels)
	// The image may be packed again on another base.
	maps.DeleteFunc(kept, func(key, _ string) bool { return strings.HasPrefix(key, annotationPrefix+"base.") })

	return About{
		Title:       label("title"),
		Description: label("description"),
		Version:     label("version"),
		Source:      label("source"),
		Vendor:      label("vendor"),
		License:     label("licenses"),
		Created:     created,
		Labels:      kept,
	}
}

// Origin returns the name and digest of a ready-made base. Both are empty for any other.
func (b Base) Origin() (name, digest string) { return b.name, b.digest }

// Generation returns the generation of the controller, for the base of an operator's image that Unpack has read.
func (b Base) Generation() int { return operator.GenerationIn(b.config.Config.Labels) }

// Layers returns the base's layers, the lowest first.
func (b Base) Layers() []v1.Layer { return b.layers }

// Entrypoint returns the program that the base starts, or nothing.
func (b Base) Entrypoint() string {
	if len(b.config.Config.Entrypoint) == 0 {
		return ""
	}
	return b.config.Config.Entrypoint[0]
}

// Command returns the base's entrypoint with its arguments.
func (b Base) Command() []string { return b.config.Config.Entrypoint }

// Env returns the value that the base gives a variable, or nothing.
func (b Base) Env(name string) string {
	for _, setting := range b.config.Config.Env {
		if value, found := strings.CutPrefix(setting, name+"="); found {
			return value
		}
	}
	return ""
}
