package render

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// Images says how images are renamed in the rendered objects. So an image that a user's values change is left alone.
type Images struct {
	// Containers maps an image as a template spells it to what a container runs: its full name, or its replacement.
	Containers map[string]string `json:"containers,omitempty"`
	// Mirrors apply in order, each to what the one before has left.
	Mirrors []Mirror `json:"mirrors,omitempty"`
	// Pins maps an image to its digest. They apply last.
	Pins map[string]string `json:"pins,omitempty"`
}

// Mirror moves every image under one prefix to another.
type Mirror struct {
	Source string `json:"source"`
	Mirror string `json:"mirror"`
}

// Place says what a text in an object is.
type Place int

// The places that tell something about an image.
const (
	Elsewhere Place = iota
	// ImageField is a field named image, outside a container.
	ImageField
	ContainerImage
)

func (images Images) rewrite(objects []Object) ([]Object, error) {
	if len(images.Containers)+len(images.Mirrors)+len(images.Pins) == 0 {
		return objects, nil
	}
	for i, o := range objects {
		if content, changed := mapTexts(o.Object, "", "", images.rename); changed {
			objects[i] = o.with(content.(map[string]any))
		}
	}
	return objects, nil
}

func (images Images) rename(text string, place Place) string {
	if full, isSpelt := images.Containers[text]; isSpelt && place == ContainerImage {
		text = full
	}
	if len(images.Mirrors)+len(images.Pins) == 0 {
		return text
	}

	var out strings.Builder
	done := 0
	for at, word := range Words(text) {
		// A name with no tag, such as nginx, may be anything's.
		isImage := place != Elsewhere || strings.ContainsAny(word, ":@")
		if renamed := images.renameWord(word, isImage); renamed != word {
			out.WriteString(text[done:at] + renamed)
			done = at + len(word)
		}
	}
	return out.String() + text[done:]
}

func (images Images) renameWord(word string, isImage bool) string {
	for _, m := range images.Mirrors {
		if rest, isUnder := strings.CutPrefix(word, m.Source); isUnder && strings.IndexAny(rest, "/:@") == 0 {
			word = m.Mirror + rest
		}
	}
	if pinned, isPinned := images.Pins[word]; isPinned && isImage {
		return pinned
	}
	return word
}

// Words yields each run of the characters that an image's name may have, with its offset.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for at := 0; at <= len(text); at++ {
			if at < len(text) && inImageName(text[at]) {
				continue
			}
			if at > start && !yield(start, text[start:at]) {
				return
			}
			start = at + 1
		}
	}
}

func inImageName(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || strings.IndexByte("._-/:@", c) >= 0
}

// Texts calls visit for each text value in an object.
func (o Object) Texts(visit func(text string, place Place)) {
	mapTexts(o.Object, "", "", func(text string, place Place) string {
		visit(text, place)
		return text
	})
}

// mapTexts passes each text in a value through change, and copies only what leads to a changed one.
// key is the value's own, and parentKey that of the dict which holds it.
func mapTexts(value any, parentKey, key string, change func(string, Place) string) (result any, changed bool) {
	switch value := value.(type) {
	case string:
		text := change(value, placeOf(parentKey, key))
		if text != value {
			return text, true
		}
	case []any:
		var copied []any
		for i, item := range value {
			if item, changed := mapTexts(item, parentKey, key, change); changed {
				if copied == nil {
					copied = slices.Clone(value)
				}
				copied[i] = item
			}
		}
		if copied != nil {
			return copied, true
		}
	case map[string]any:
		var copied map[string]any
		for field, child := range value {
			if child, changed := mapTexts(child, key, field, change); changed {
				if copied == nil {
					copied = maps.Clone(value)
				}
				copied[field] = child
			}
		}
		if copied != nil {
			return copied, true
		}
	}
	return value, false
}

func placeOf(parentKey, key string) Place {
	if key != "image" {
		return Elsewhere
	}

	switch parentKey {
	case "containers", "initContainers", "ephemeralContainers":
		return ContainerImage
	case "data", "stringData", "annotations", "labels", "matchLabels":
		return Elsewhere // these keys are the chart author's own words
	}
	return ImageField
}
