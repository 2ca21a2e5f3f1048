package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/template/semver"
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const (
	basicSchema  = "olm.template.basic"
	semverSchema = "olm.semver"

	// PullsAtOnce is how many bundles are fetched at the same time.
	PullsAtOnce = 8
)

// template is one of opm's catalog templates, which name their bundles only by image.
type template struct {
	Document
	schema string
	// bundles are the objects that name an image, and rendered has the blob of each image.
	bundles  []Document
	rendered map[string]declcfg.Bundle
}

// templateTarget pulls the template's bundles. A mistake in the template is a finding, but a bundle that cannot be had
// is an error: that says nothing of whether the catalog works.
func templateTarget(path string, pull Pull) (Target, error) {
	name := filepath.ToSlash(filepath.Clean(path))
	unreadable := func(err error) CatalogTarget {
		fault := finding.In(name).Failure(err).WithRemedy("Correct the template.")
		return CatalogTarget{Name: name, Read: func() *Catalog { return UnreadableCatalog(name, fault) }}
	}

	data, err := readFile(path)
	if err != nil {
		return unreadable(err), nil
	}
	t, err := parseTemplate(name, data)
	switch {
	case err != nil:
		return unreadable(err), nil
	case t.schema != basicSchema && t.schema != semverSchema:
		return nil, fmt.Errorf("%s is a template of the kind %q, and only %s and %s can be checked; render it with opm first", path, t.schema, basicSchema, semverSchema)
	}
	if err := t.render(pull); err != nil {
		return nil, err
	}

	f := &catalogFile{CatalogFaults: CatalogFaults{Misread: misreadCatalogFile(name, data)}}
	if t.schema == basicSchema {
		t.expandBasic(f)
	} else if err := t.expandSemver(f); err != nil {
		return unreadable(err), nil
	}
	expanded := joinFiles(name, []*catalogFile{f})
	return CatalogTarget{Name: name, Read: func() *Catalog { return expanded }}, nil
}

func parseTemplate(name string, data []byte) (*template, error) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, err
	}
	t := &template{Document: Document{File: name, Root: root}}
	t.schema = t.member("schema").Text()

	if t.schema == basicSchema {
		t.bundles = slices.DeleteFunc(t.member("entries").items(), func(entry Document) bool { return !isBundleEntry(entry) })
	} else {
		for _, stability := range []string{"candidate", "fast", "stable"} {
			t.bundles = append(t.bundles, t.member(stability).member("bundles").items()...)
		}
	}

	for _, b := range t.bundles {
		if b.image() == "" {
			return nil, &yamldoc.Error{Line: b.Root.Line, Reason: "this bundle names no image"}
		}
	}
	return t, nil
}

// member overlooks case, as opm does in a template. The result has no Root if there is no such key.
func (d Document) member(key string) Document {
	if d.Root == nil {
		return d
	}
	for _, node := range d.Root.Content {
		if strings.EqualFold(node.Value, key) {
			key = node.Value
			break
		}
	}
	return Document{File: d.File, Root: yamldoc.Get(d.Root, key)}
}

func (d Document) items() []Document {
	if d.Root == nil || d.Root.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]Document, len(d.Root.Content))
	for i, node := range d.Root.Content {
		items[i] = Document{File: d.File, Root: node}
	}
	return items
}

func (d Document) image() string { return d.member("image").Text() }

func isBundleEntry(entry Document) bool { return entry.member("schema").Text() == declcfg.SchemaBundle }

func (t *template) render(pull Pull) error {
	// The last mention of an image stands for all.
	mentions := map[string]Document{}
	var images []string
	for _, b := range t.bundles {
		if _, seen := mentions[b.image()]; !seen {
			images = append(images, b.image())
		}
		mentions[b.image()] = b
	}

	type result struct {
		blob declcfg.Bundle
		err  error
	}
	results := parallel.MapUpTo(PullsAtOnce, images, func(image string) (r result) {
		r.blob, r.err = renderImage(image, pull)
		return r
	})

	t.rendered = map[string]declcfg.Bundle{}
	for i, image := range images {
		if err := results[i].err; err != nil {
			return fmt.Errorf("%s: a template cannot be checked without its bundles: %w", mentions[image].At("").Printable(), err)
		}
		t.rendered[image] = results[i].blob
	}
	return nil
}

func renderImage(image string, pull Pull) (declcfg.Bundle, error) {
	files, err := pullBundle(image, pull)
	if err != nil {
		return declcfg.Bundle{}, err
	}
	rendered, err := fbc.Render(files)
	if err != nil {
		return declcfg.Bundle{}, fmt.Errorf("%s: %w", image, err)
	}
	const withObjects = false
	return rendered.Blob(image, withObjects), nil
}

// expandBasic reads each entry as a catalog's blob, so that findings have its lines.
func (t *template) expandBasic(f *catalogFile) {
	for _, entry := range t.member("entries").items() {
		var err error
		switch {
		case !isBundleEntry(entry):
			err = f.add(entry)
		case entry.member("package").Text() != "" || len(entry.member("properties").items())+len(entry.member("relatedImages").items()) > 0:
			err = errors.New("opm refuses a template's bundle that has a package, properties or related images; keep only its schema and image")
		default:
			err = f.keep(entry, &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{t.rendered[entry.image()]}})
		}
		if err != nil {
			f.Unreadable = append(f.Unreadable, entry.At("").Failure(err).WithRemedy("Correct the entry."))
		}
	}
}

// expandSemver has opm's own code make the channels. They have no lines, so findings about them are at the first.
func (t *template) expandSemver(f *catalogFile) error {
	var written json.RawMessage
	if _, err := decoder.Decode(t.Root, &written); err != nil {
		return err
	}
	renderer := func(_ context.Context, image string) (*declcfg.DeclarativeConfig, error) {
		return &declcfg.DeclarativeConfig{Bundles: []declcfg.Bundle{t.rendered[image]}}, nil
	}
	config, err := new(semver.Factory).CreateTemplate(renderer).Render(context.Background(), bytes.NewReader(written))
	if err != nil {
		return fmt.Errorf("opm cannot render the template: %w", err)
	}

	for _, b := range t.bundles {
		if !slices.ContainsFunc(f.Bundles, func(kept Blob[declcfg.Bundle]) bool { return kept.Value.Image == b.image() }) {
			f.Bundles = append(f.Bundles, Blob[declcfg.Bundle]{Document: b, Value: t.rendered[b.image()]})
		}
	}
	return f.keep(t.Document, &declcfg.DeclarativeConfig{Packages: config.Packages, Channels: config.Channels})
}
