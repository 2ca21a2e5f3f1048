package chart

import (
	"maps"
	"regexp"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/render"
)

var literalImage = regexp.MustCompile(`image: +["']?([^\s"'{}$]+)["']?[ \r]*\n`)

// renameImages replaces withdrawn images, spells out short names, which CRI-O refuses, and applies mirrors.
func (a *adaptation) renameImages() error {
	images := render.Images{Containers: map[string]string{}}
	for _, file := range a.templates() {
		for _, match := range literalImage.FindAllSubmatch(a.files[file], -1) {
			// What is no image here is prose or a comment. A container's image is checked once it is rendered.
			written := string(match[1])
			if image, err := imageToRun(written, a.cfg.Images.Replace); err == nil && image != written {
				images.Containers[written] = image
			}
		}
	}
	for _, m := range a.cfg.Images.Mirrors {
		images.Mirrors = append(images.Mirrors, render.Mirror(m))
	}
	a.settings.Images = images
	return nil
}

// imageToRun gives the full name of an image that a template spells out, or what replaces it.
func imageToRun(written string, replacements []config.Replacement) (string, error) {
	image, err := config.ParseImage(written)
	if err != nil {
		return "", err
	}

	for _, r := range replacements {
		withdrawn, err := config.ParseImage(r.Repository)
		if err == nil && imageref.Repository(withdrawn) == imageref.Repository(image) {
			image = r.With
		}
	}
	return image, nil
}

// Pin returns the operator's chart changed to run each key of pins as its value.
func Pin(adapted fileset.Set, pins map[string]string) (fileset.Set, error) {
	settings, err := render.ReadSettings(adapted)
	if err != nil {
		return nil, err
	}
	settings.Images.Pins = pins

	pinned := maps.Clone(adapted)
	return pinned, storeSettings(pinned, settings)
}
