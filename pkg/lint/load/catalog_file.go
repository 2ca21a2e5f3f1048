package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// MaxChannelEntries is about where opm gives out: its memory grows with the square of a channel's length.
const MaxChannelEntries = 5000

var (
	blobSchemas = []string{declcfg.SchemaPackage, declcfg.SchemaChannel, declcfg.SchemaBundle, declcfg.SchemaDeprecation}
	blobTypes   = map[string]reflect.Type{
		declcfg.SchemaPackage:     reflect.TypeFor[declcfg.Package](),
		declcfg.SchemaChannel:     reflect.TypeFor[declcfg.Channel](),
		declcfg.SchemaBundle:      reflect.TypeFor[declcfg.Bundle](),
		declcfg.SchemaDeprecation: reflect.TypeFor[declcfg.Deprecation](),
	}
	propertyTypes = map[string]reflect.Type{
		property.TypePackage:         reflect.TypeFor[property.Package](),
		property.TypePackageRequired: reflect.TypeFor[property.PackageRequired](),
		property.TypeGVK:             reflect.TypeFor[property.GVK](),
		property.TypeGVKRequired:     reflect.TypeFor[property.GVKRequired](),
	}
)

// catalogFile is what one file of a catalog gave.
type catalogFile struct {
	Blobs
	CatalogFaults
	documents []Document
}

func readBlobs(fsys fs.FS, path, name string, budget *yamldoc.Budget) *catalogFile {
	f := &catalogFile{}
	if budget.Spent() {
		return f // the file that spent it says so
	}
	data, err := readLimited(fsys, path)
	if err != nil {
		f.Unreadable = append(f.Unreadable, finding.In(name).Failure(err))
		return f
	}

	for root, err := range budget.Documents(data) {
		doc := Document{File: name, Root: root}
		if err != nil {
			f.Unreadable = append(f.Unreadable, doc.Failure(err))
		} else if err := f.add(doc); err != nil {
			f.Unreadable = append(f.Unreadable, doc.At("").Failure(err))
		}
		if len(f.Unreadable) > finding.MaxPerRule {
			break
		}
	}

	if len(f.Unreadable) == 0 {
		f.Misread = append(f.Misread, misreadCatalogFile(name, data)...)
	}
	return f
}

func (f *catalogFile) add(doc Document) error {
	schema, err := schemaOf(doc)
	if err != nil {
		return err
	}
	if blobTypes[schema] == nil {
		f.noteOtherSchema(doc, schema)
		return nil
	}

	bulky := f.noteProperties(doc)
	data, notes, err := decoder.Convert(doc.Root, blobTypes[schema])
	if err != nil {
		return err
	}
	f.note(doc, notes)

	// No finding points inside these, and they are nearly all of a large catalog.
	for _, value := range bulky {
		*value = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: value.Line}
	}

	parsed, err := declcfg.LoadSlice([]*declcfg.Meta{{Schema: schema, Blob: data}})
	if err != nil {
		return err
	}
	return f.keep(doc, parsed)
}

// noteProperties takes notes on the properties whose types we know. It returns the values of the others,
// unless an alias may refer to them.
func (f *catalogFile) noteProperties(doc Document) (others []*yaml.Node) {
	properties := yamldoc.Get(doc.Root, "properties")
	if properties == nil {
		return nil
	}

	for _, p := range properties.Content {
		value := yamldoc.Get(p, "value")
		if value == nil {
			continue
		}
		name := Document{Root: p}.Text("type")
		if name == property.TypeCSVMetadata {
			cutProse(value)
		}
		if typ, known := propertyTypes[name]; known {
			_, notes, _ := decoder.Convert(value, typ) // a value of the wrong shape is for opm's validation to report
			f.note(doc, notes)
		} else if value.Anchor == "" {
			others = append(others, value)
		}
	}
	return others
}

// cutProse shortens descriptions and examples. They are most of a catalog, and no rule reads them.
func cutProse(node *yaml.Node) {
	const longest = 128
	if len(node.Value) > longest && node.Tag == "!!str" && node.Anchor == "" {
		node.Value = "..."
	}
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			cutProse(child)
		}
	}
}

func (f *catalogFile) keep(doc Document, parsed *declcfg.DeclarativeConfig) error {
	for _, channel := range parsed.Channels {
		if len(channel.Entries) > MaxChannelEntries {
			return fmt.Errorf("the channel has more than the limit of %d bundles", MaxChannelEntries)
		}
	}

	f.documents = append(f.documents, doc)
	f.Declarations = appendBlobs(f.Declarations, doc, parsed.Packages)
	f.Channels = appendBlobs(f.Channels, doc, parsed.Channels)
	f.Bundles = appendBlobs(f.Bundles, doc, parsed.Bundles)
	f.Deprecations = appendBlobs(f.Deprecations, doc, parsed.Deprecations)
	return nil
}

func appendBlobs[T any](blobs []Blob[T], doc Document, values []T) []Blob[T] {
	for _, value := range values {
		blobs = append(blobs, Blob[T]{Document: doc, Value: value})
	}
	return blobs
}

// schemaOf reads the schema as opm does, which overlooks the case of top-level keys unless that makes two alike.
func schemaOf(doc Document) (string, error) {
	errNoSchema := errors.New("not a catalog blob: it has no schema")
	if doc.Root.Kind != yaml.MappingNode {
		return "", errNoSchema
	}

	spelling := map[string]string{}
	for pair := range slices.Chunk(doc.Root.Content, 2) {
		key := pair[0]
		folded := strings.ToLower(key.Value)
		if first, seen := spelling[folded]; seen && first != key.Value {
			return "", &yamldoc.Error{Line: key.Line, Reason: "the keys " + first + " and " + key.Value + " differ only in case"}
		}
		spelling[folded] = key.Value
	}

	// A schema that a merge key brings in has no spelling here.
	schema := doc.Text(cmp.Or(spelling["schema"], "schema"))
	if schema == "" {
		return "", errNoSchema
	}
	return schema, nil
}

func (f *catalogFile) note(doc Document, notes []yamldoc.Note) {
	for _, n := range notes {
		if n.Quirk == yamldoc.BareText {
			f.Misread = append(f.Misread, doc.BareText(n, "opm"))
			quote(n.Node)
		} else {
			f.Doubtful = append(f.Doubtful, doc.Doubt(n))
		}
	}
}

// noteOtherSchema lets custom schemas pass, as opm does, but not what looks like a slip of the pen.
func (f *catalogFile) noteOtherSchema(doc Document, schema string) {
	if suggestion := suggestWithin(2, schema, blobSchemas); suggestion != "" {
		f.Doubtful = append(f.Doubtful, doc.At("schema").Warnf("OLM ignores a blob of schema %q%s", schema, suggestion))
	}
}
