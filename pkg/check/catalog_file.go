package check

import (
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// maxChannelEntries bounds opm's validation, whose memory grows with the square of a channel's length.
const maxChannelEntries = 5000

type catalogFile struct {
	// parts has one blob each.
	parts                         []catalogPackage
	unreadable, misread, doubtful []Finding
}

var (
	blobTypes = map[string]reflect.Type{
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

func loadCatalogFile(fsys fs.FS, path, shownAs string, budget *yamldoc.Budget) *catalogFile {
	f := &catalogFile{}
	if budget.Spent() {
		return f // the file that spent it says so
	}
	data, err := readFile(fsys, path)
	if err != nil {
		f.unreadable = []Finding{place{file: shownAs}.failure(err)}
		return f
	}
	for root, err := range budget.Documents(data) {
		at := place{file: shownAs}
		if err == nil {
			at.line, err = root.Line, f.add(document{shownAs, root})
		}
		if err != nil {
			f.unreadable = append(f.unreadable, at.failure(err))
		}
		if len(f.unreadable) > maxFindingsPerRule {
			break
		}
	}
	if len(f.unreadable) == 0 {
		f.misread = append(f.misread, misreading(shownAs, data, false)...)
	}
	return f
}

func (f *catalogFile) add(doc document) error {
	schema, err := schemaOf(doc.root)
	if err != nil {
		return err
	}
	if blobTypes[schema] == nil {
		f.noteOther(doc, schema)
		return nil
	}
	var values []*yaml.Node
	if properties := yamldoc.Get(doc.root, "properties"); properties != nil {
		for _, p := range properties.Content {
			value := yamldoc.Get(p, "value")
			if typ := propertyTypes[document{root: p}.text("type")]; typ != nil && value != nil {
				// A value of the wrong shape is for opm's validation to report.
				_, notes, _ := yamldoc.Decoder{}.Convert(value, typ)
				f.note(doc, notes)
			} else if value != nil && value.Anchor == "" {
				values = append(values, value)
			}
		}
	}
	data, notes, err := yamldoc.Decoder{}.Convert(doc.root, blobTypes[schema])
	if err != nil {
		return err
	}
	f.note(doc, notes)
	// No finding points inside these, and they are nearly all of a large catalog.
	for _, value := range values {
		*value = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: value.Line}
	}
	parsed, err := declcfg.LoadSlice([]*declcfg.Meta{{Schema: schema, Blob: data}})
	if err != nil {
		return err
	}
	return f.keep(doc, parsed)
}

func (f *catalogFile) keep(doc document, parsed *declcfg.DeclarativeConfig) error {
	var part catalogPackage
	for _, v := range parsed.Packages {
		part.name, part.declarations = v.Name, []blob[declcfg.Package]{{doc, v}}
	}
	for _, v := range parsed.Channels {
		if len(v.Entries) > maxChannelEntries {
			return errors.New("the channel has more than the limit of " + text.Count(maxChannelEntries, "bundle"))
		}
		part.name, part.channels = v.Package, []blob[declcfg.Channel]{{doc, v}}
	}
	for _, v := range parsed.Bundles {
		part.name, part.bundles = v.Package, []blob[declcfg.Bundle]{{doc, v}}
	}
	for _, v := range parsed.Deprecations {
		part.name, part.deprecations = v.Package, []blob[declcfg.Deprecation]{{doc, v}}
	}
	f.parts = append(f.parts, part)
	return nil
}

// schemaOf reads the schema as opm does, which overlooks the case of top-level keys unless that makes two alike.
func schemaOf(root *yaml.Node) (string, error) {
	schema, spelt := document{root: root}.text("schema"), map[string]string{}
	for i := 0; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		key := root.Content[i]
		folded := strings.ToLower(key.Value)
		if first, seen := spelt[folded]; seen && first != key.Value {
			return "", &yamldoc.Error{Line: key.Line, Reason: "the keys " + first + " and " + key.Value + " differ only in case"}
		}
		if spelt[folded] = key.Value; folded == "schema" {
			schema = document{root: root}.text(key.Value)
		}
	}
	if schema == "" {
		return "", errors.New("not a catalog blob: it has no schema")
	}
	return schema, nil
}

func (f *catalogFile) note(doc document, notes []yamldoc.Note) {
	for _, n := range notes {
		if n.Quirk != yamldoc.BareText {
			f.doubtful = append(f.doubtful, doubt(doc, n))
			continue
		}
		f.misread = append(f.misread, bareText(doc, n, "opm"))
		n.Node.Tag, n.Node.Style = "!!str", yaml.DoubleQuotedStyle
	}
}

// noteOther lets custom schemas pass, as opm does, but not what looks like a slip of the pen.
func (f *catalogFile) noteOther(doc document, schema string) {
	known := []string{declcfg.SchemaPackage, declcfg.SchemaChannel, declcfg.SchemaBundle, declcfg.SchemaDeprecation}
	if slices.ContainsFunc(known, func(name string) bool { return text.Distance(name, schema) <= 2 }) {
		f.doubtful = append(f.doubtful, doc.at("schema").warnf("OLM ignores a blob of schema %q%s", schema, suggest(schema, known)))
	}
}
