package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// problems collects what is wrong with a config, so that one run shows all of it.
// A key is a path such as "api.fields[0].type".
type problems struct {
	// root is the user's own file, without the config that it extends.
	root  *yaml.Node
	found []error
}

func (p *problems) err() error { return errors.Join(p.found...) }

// add notes a problem with the key's value, unless err is nil.
func (p *problems) add(key string, err error) {
	if err != nil {
		p.found = append(p.found, fmt.Errorf("%s%s: %w", p.lineOf(key), key, err))
	}
}

func (p *problems) addf(key, format string, args ...any) { p.add(key, fmt.Errorf(format, args...)) }

// require reports whether the key has a value, and notes a problem if not.
func (p *problems) require(key, value string) bool {
	if strings.TrimSpace(value) == "" {
		p.missing(key)
		return false
	}
	return true
}

func (p *problems) missing(key string) {
	complaint := "is empty"
	if yamldoc.Find(p.root, key) == nil {
		complaint = "is missing: " + howToAdd(key)
	}
	p.found = append(p.found, fmt.Errorf("%s%s %s (%s)", p.lineOf(key), key, complaint, meaningOf(key)))
}

// lineOf starts a message with the line of the key, or of the nearest section around it that the file has.
func (p *problems) lineOf(key string) string {
	if yamldoc.Get(p.root, yamldoc.Steps(key)[0]) == nil {
		return ""
	}
	return fmt.Sprintf("line %d: ", yamldoc.Line(p.root, key))
}

func howToAdd(key string) string {
	dot := strings.LastIndex(key, ".")
	if dot < 0 {
		return fmt.Sprintf("add %q at the top level", key)
	}
	return fmt.Sprintf("add %q under %s", key[dot+1:], key[:dot])
}

// meaningOf returns the first sentence of the key's doc tag.
func meaningOf(key string) string {
	t, doc := format.Type, ""
	for _, step := range yamldoc.Steps(key) {
		if t.Kind() == reflect.Slice {
			t = t.Elem()
			continue
		}
		field, _ := yamldoc.Key(t, step) // the checks name only keys that exist
		t, doc = field.Type, field.Tag.Get("doc")
	}
	sentence, _, _ := strings.Cut(doc, ". ")
	return strings.TrimSuffix(sentence, ".")
}
