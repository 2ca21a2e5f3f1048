package yamldoc

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Format describes one of this tool's own files, whose type has yaml tags.
type Format struct {
	// Name is what errors call the whole file.
	Name string
	// Version is the one formatVersion that is read.
	Version int
	Type    reflect.Type
}

// RequireVersion refuses a mapping that has no formatVersion.
func (f Format) RequireVersion(root *yaml.Node) error {
	if root.Kind == yaml.MappingNode && Get(root, "formatVersion") == nil {
		return fmt.Errorf("formatVersion is missing: add \"formatVersion: %d\"", f.Version)
	}
	return nil
}

// Conform reports, with its line, every place where root does not fit the format.
// It also prepares root for decoding: it unquotes booleans and numbers, and has values of no type read as Helm reads them.
func (f Format) Conform(root *yaml.Node) error {
	// A newer format's keys would all look misspelt, so this comes first.
	if err := f.checkVersion(Get(root, "formatVersion")); err != nil {
		return err
	}

	c := conformer{name: f.Name}
	c.value(root, f.Type, "")
	if len(c.problems) == maxProblems {
		c.problems = append(c.problems, errors.New("there may be more problems after these"))
	}
	return errors.Join(c.problems...)
}

func (f Format) checkVersion(node *yaml.Node) error {
	if node == nil || node.Value == strconv.Itoa(f.Version) {
		return nil
	}
	if number, err := strconv.Atoi(node.Value); err == nil && number > f.Version {
		return errorAt(node.Line, "formatVersion is %d, and this tool reads %d: upgrade agones-olm", number, f.Version)
	}
	return errorAt(node.Line, "formatVersion must be %d", f.Version)
}

// IsText reports whether a value of the type is written as one scalar, which the type itself reads.
func IsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Keys returns the fields of a struct that a file can set.
func Keys(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() })
}

// Key returns the field of a struct that a key sets.
func Key(t reflect.Type, key string) (field reflect.StructField, known bool) {
	for field := range t.Fields() {
		if field.IsExported() && field.Tag.Get("yaml") == key {
			return field, true
		}
	}
	return reflect.StructField{}, false
}
