package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// namesInChart returns what the chart calls a running image. If the config made it from a declared image,
// its present name is left out: that would hide another declared image of the same name that nothing renders.
func namesInChart(image string, images config.Images, declared []string) []string {
	repository := imageref.Repository(image)

	var former []string
	for _, source := range sourcesOf(repository, images) {
		if name := path.Base(source); slices.Contains(declared, name) {
			former = append(former, name)
		}
	}
	if len(former) == 0 {
		return []string{path.Base(repository)}
	}
	return former
}

// sourcesOf returns the repositories that the config moves to this one. The chart applies the replacements,
// and then each mirror to what the one before it left, so they are undone from the last.
func sourcesOf(repository string, images config.Images) []string {
	known := []string{repository}
	for _, m := range slices.Backward(images.Mirrors) {
		for _, later := range known {
			earlier, moved := beforeMirror(later, m)
			if moved && !slices.Contains(known, earlier) {
				known = append(known, earlier)
			}
		}
	}

	for _, r := range images.Replace {
		if slices.Contains(known, imageref.Repository(r.With)) {
			known = append(known, imageref.Repository(r.Repository))
		}
	}
	return known[1:]
}

// beforeMirror undoes a mirror of one repository, or of a namespace that holds it.
func beforeMirror(repository string, m config.Mirror) (source string, moved bool) {
	isMirror := imageref.Repository(repository) == imageref.Repository(m.Mirror)
	if isMirror && !isRegistryAlone(m.Mirror) {
		return m.Source, true
	}

	rest, isUnder := strings.CutPrefix(repository, m.Mirror+"/")
	return m.Source + "/" + rest, isUnder
}

func isRegistryAlone(mirror string) bool { return !strings.Contains(mirror, "/") }

// namelessMirror finds a mirror that puts a registry in the place of a whole repository, which leaves no image.
func namelessMirror(name string, mirrors []config.Mirror) (config.Mirror, bool) {
	for _, m := range mirrors {
		if path.Base(m.Source) == name && isRegistryAlone(m.Mirror) {
			return m, true
		}
	}
	return config.Mirror{}, false
}
