package crd

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// OLM v1 refuses an upgrade that removes a field or requires one more. A hold undoes one such change of upstream's.

// Holds returns what must be held for after to follow before.
func Holds(before, after []CRD) ([]config.Hold, error) {
	var f holdFinder
	for _, next := range after {
		old, existed := named(before, next.Name)
		if !existed {
			continue
		}
		f.crd = next.Name
		for _, v := range next.versions() {
			name := scalar(v, "name")
			f.schema(name, old.schema(name), schemaOf(v))
		}
	}
	return f.holds, f.err
}

type holdFinder struct {
	crd   string
	holds []config.Hold
	err   error
}

func (f *holdFinder) schema(path string, old, next *yaml.Node) {
	if !isMapping(old) || !isMapping(next) || identical(old, next) {
		return
	}
	f.schema(path+"[]", elementsOf(old), elementsOf(next))

	for _, name := range keysOf(yamldoc.Get(old, "properties")) {
		was, is := yamldoc.Get(old, "properties", name), yamldoc.Get(next, "properties", name)
		switch {
		case !fitsInPath(name):
		case is != nil:
			f.schema(path+"."+name, was, is)
		case takesFields(next):
			f.keep(path+"."+name, was)
		}
	}

	for _, name := range missingFrom(yamldoc.Get(old, "required"), yamldoc.Get(next, "required")) {
		if fitsInPath(name) {
			f.holds = append(f.holds, config.Hold{CRD: f.crd, Field: path + "." + name})
		}
	}
}

func (f *holdFinder) keep(path string, schema *yaml.Node) {
	hold := config.Hold{CRD: f.crd, Field: path}
	if err := yamldoc.Unmarshal(schema, &hold.Schema); err != nil {
		f.err = fmt.Errorf("CRD %s: %s: %w", f.crd, path, err)
	}
	f.holds = append(f.holds, hold)
}

func fitsInPath(name string) bool { return !strings.ContainsAny(name, ".[]") }

// takesFields is false where the API server would refuse the key "properties".
func takesFields(schema *yaml.Node) bool {
	return scalar(schema, "type") == "object" && yamldoc.Get(schema, "additionalProperties") == nil
}

// elementsOf returns the schema of a list's items or of a map's values, or nil.
func elementsOf(schema *yaml.Node) *yaml.Node {
	if items := yamldoc.Get(schema, "items"); items != nil {
		return items
	}
	return yamldoc.Get(schema, "additionalProperties")
}

// Held returns the CRD with those of the holds that name it. One that is not needed, or would make the CRD invalid,
// is passed over: the preflight's verdict then says what is left.
func (c CRD) Held(holds []config.Hold) (CRD, error) {
	text := c.Text
	for _, hold := range holds {
		if hold.CRD != c.Name {
			continue
		}

		// An editor goes by line numbers, which an earlier edit has moved.
		fresh, err := parseToEdit(text)
		if err != nil {
			return CRD{}, err
		}
		e := newEditor(fresh.Text)
		if err := fresh.apply(e, hold); err != nil {
			return CRD{}, fmt.Errorf("CRD %s: holding %s: %w", c.Name, hold.Field, err)
		}
		text = e.text()
	}

	if bytes.Equal(text, c.Text) {
		return c, nil
	}
	return Parse(text)
}

func (c CRD) apply(e *editor, hold config.Hold) error {
	steps := strings.Split(strings.ReplaceAll(hold.Field, "[]", ".[]"), ".")
	if len(steps) < 2 {
		return fmt.Errorf("want an API version and a field, such as %s.spec.name", c.Version)
	}
	name := steps[len(steps)-1]

	var list *yaml.Node
	parent := c.schema(steps[0])
	for _, step := range steps[1 : len(steps)-1] {
		if step == "[]" {
			list, parent = parent, elementsOf(parent)
		} else {
			list, parent = nil, yamldoc.Get(parent, "properties", step)
		}
	}

	switch {
	case !isMapping(parent):
		return nil
	case len(hold.Schema) > 0:
		return keepField(e, parent, name, hold.Schema)
	case lists(yamldoc.Get(list, "x-kubernetes-list-map-keys"), name):
		return nil // the API server wants a list's key to be required
	default:
		return leaveOptional(e, parent, name)
	}
}

func keepField(e *editor, parent *yaml.Node, name string, schema config.Values) error {
	properties := yamldoc.Get(parent, "properties")
	switch {
	case !takesFields(parent) || yamldoc.Get(properties, name) != nil:
		return nil
	case isMapping(properties) && len(properties.Content) > 0:
		return put(e, properties, name, schema)
	default:
		return put(e, parent, "properties", config.Values{name: schema})
	}
}

func leaveOptional(e *editor, parent *yaml.Node, name string) error {
	required := yamldoc.Get(parent, "required")
	if !lists(required, name) {
		return nil
	}

	others := []string{}
	for _, item := range required.Content {
		if item.Value != name {
			others = append(others, item.Value)
		}
	}
	return put(e, parent, "required", others)
}

func lists(list *yaml.Node, name string) bool {
	return slices.ContainsFunc(itemsOf(list), func(item *yaml.Node) bool { return item.Value == name })
}

// put sets a key of a mapping, in both the lines and the parsed tree.
func put(e *editor, mapping *yaml.Node, key string, value any) error {
	text, err := kyaml.Marshal(map[string]any{key: value})
	if err != nil {
		return err
	}
	added, err := yamldoc.ParseOne(text)
	if err != nil {
		return err
	}

	if err := e.removeKeys(mapping, func(k *yaml.Node) bool { return k.Value == key }); err != nil {
		return err
	}
	if len(mapping.Content) == 0 {
		return fmt.Errorf("line %d: a schema needs more than %s", mapping.Line, key)
	}
	if err := e.prepend(mapping, strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")...); err != nil {
		return err
	}
	mapping.Content = append(mapping.Content, added.Content...)
	return nil
}
