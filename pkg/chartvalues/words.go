package chartvalues

import (
	"iter"
	"regexp"
	"strings"
)

// words is the set of the words in the actions of texts that tpl may run. A key that is among them may be read.
type words map[string]bool

// allValues is among the words if a text uses .Values whole.
const allValues = "."

var (
	word            = regexp.MustCompile(`[\pL\pN_-]+|"[^"]*"`)
	valuesReference = regexp.MustCompile(`\.Values\b((?:\.[\pL\pN_]+)*)`)
)

func (w words) addText(text string) {
	for action := range actions(text) {
		for _, found := range word.FindAllString(action, -1) {
			w[strings.Trim(found, `"`)] = true
		}
	}
	for path := range PathsIn(text) {
		w[allValues] = w[allValues] || path == ""
	}
}

func (w words) addValue(value any) {
	switch value := value.(type) {
	case string:
		w.addText(value)
	case []any:
		for _, item := range value {
			w.addValue(item)
		}
	case map[string]any:
		for key, child := range value {
			w.addText(key)
			w.addValue(child)
		}
	}
}

// PathsIn yields what follows each .Values in a template, without parsing it. That is empty where all are used.
func PathsIn(template string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for action := range actions(template) {
			for _, match := range valuesReference.FindAllStringSubmatch(action, -1) {
				if !yield(strings.TrimPrefix(match[1], ".")) {
					return
				}
			}
		}
	}
}

func actions(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, rest, found := strings.Cut(text, "{{")
			var action string
			action, text, _ = strings.Cut(rest, "}}")
			if !found || !yield(action) {
				return
			}
		}
	}
}
