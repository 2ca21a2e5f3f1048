package chart

import (
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// imagesIn finds the images that an object runs, or passes on for another program to run: in a variable, an argument or
// the text of a file.
func imagesIn(o render.Object) []string {
	var images []string
	o.Texts(func(text string, place render.Place) {
		switch {
		case text == "":
		case place == render.ContainerImage:
			images = append(images, text)
		case place == render.ImageField && reference.ReferenceRegexp.MatchString(text):
			images = append(images, text)
		case strings.Contains(text, ":"):
			images = append(images, imagesInText(text)...)
		}
	})
	slices.Sort(images)
	return slices.Compact(images)
}

var (
	imageKey = regexp.MustCompile(`(?i)image["']?[:=] *["']?$`)
	// A taint, such as example.com/gpu:NoSchedule, has the form of an image.
	taint      = regexp.MustCompile(`:(NoSchedule|PreferNoSchedule|NoExecute)$`)
	releaseTag = regexp.MustCompile(`(@sha256:|:latest$|:[^/]*\d[^/]*$)`)
	registry   = regexp.MustCompile(`^(localhost|[^/]*[.:][^/]*)/`)
)

// imagesInText takes a word for an image if it has a repository and a tag. Among other words, it must give one more sign.
func imagesInText(text string) []string {
	var images []string
	for at, word := range render.Words(text) {
		slash := strings.LastIndex(word, "/")
		if slash <= 0 || !strings.Contains(word[slash:], ":") || taint.MatchString(word) || !reference.ReferenceRegexp.MatchString(word) {
			continue
		}

		// An argument may be written as --flag=IMAGE.
		isWholeValue := word == text[strings.LastIndex(text, "=")+1:]
		line := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
		namesRelease := registry.MatchString(word) && releaseTag.MatchString(word) && !sourceLine.MatchString(word)
		if isWholeValue || namesRelease || imageKey.MatchString(line) {
			images = append(images, word)
		}
	}
	return images
}

// sourceLine is a place in a file, such as example.com/app/main.go:12, or a range of addresses with a port.
var sourceLine = regexp.MustCompile(`(\.[a-z]+|/\d+):\d+$`)
