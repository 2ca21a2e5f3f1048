// Package fbc changes one package of anyone's file-based catalog, or of opm's basic template.
//
// Catalog.Edit reads a Package, whose methods add, promote and withdraw bundles, and writes what differs. A blob that does
// not differ keeps its bytes, and a document that does not mention the package is not even parsed.
package fbc

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/joelanford/ignore"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

const (
	templateSchema = "olm.template.basic"
	ignoreFile     = ".indexignore"
)

// span is the bytes of a file from start up to, and without, end.
type span struct{ start, end int }

// blob is one object of a catalog, and where it is written.
type blob struct {
	declcfg.Meta
	file string
	// body is the object alone. The document that holds it also has its "---" and the comments around it.
	body, document span
	isJSON         bool
	// inTemplate says that it is an item of a template's entries, whose lines begin with indent.
	inTemplate bool
	indent     string
}

// owner is the package that the blob belongs to. A template's bundles name none.
func (b blob) owner() string {
	if b.Schema == declcfg.SchemaPackage {
		return b.Name
	}
	return b.Package
}

// scan calls visit with the blobs of each document that mentions a word, in the files that opm would read.
func scan(files fileset.Set, word string, visit func(blob) error) error {
	isIgnored, err := ignored(files)
	if err != nil {
		return err
	}
	for _, name := range files.Names() {
		if isIgnored(name) {
			continue
		}
		blobs, err := blobsIn(name, files[name], word)
		if err != nil {
			return err
		}
		for _, b := range blobs {
			if err := visit(b); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func ignored(files fileset.Set) (func(name string) bool, error) {
	lists := maps.Clone(files)
	maps.DeleteFunc(lists, func(name string, _ []byte) bool { return path.Base(name) != ignoreFile })
	matcher, err := ignore.NewMatcher(lists.FS(), ignoreFile)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ignoreFile, err)
	}
	return func(name string) bool { return path.Base(name) == ignoreFile || matcher.Match(name, false) }, nil
}

// blobsIn passes over what is no catalog, since a folder in git holds other files too.
func blobsIn(name string, data []byte, word string) ([]blob, error) {
	text := yamldoc.UTF8(data)
	if !bytes.Contains(text, []byte(word)) {
		return nil, nil
	}
	extension, isJSON := strings.ToLower(path.Ext(name)), yamldoc.IsJSON(text)
	isCatalog := slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
	switch {
	case !isCatalog:
	case !bytes.HasSuffix(data, text):
		return nil, fmt.Errorf("%s is in UTF-16: save it as UTF-8", name)
	case !isJSON && bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\n")):
		return nil, fmt.Errorf("%s ends its lines with CR alone: save it with LF or CRLF", name)
	case !isJSON && extension == ".json" && bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return nil, fmt.Errorf("%s is not valid JSON", name)
	}

	var blobs []blob
	for _, document := range documentsIn(data, len(data)-len(bytes.TrimPrefix(data, []byte("\ufeff"))), isJSON) {
		if !bytes.Contains(data[document.start:document.end], []byte(word)) {
			continue
		}
		found, err := blobsOf(data, blob{file: name, document: document, isJSON: isJSON})
		if err != nil && isCatalog {
			return nil, fmt.Errorf("%s, in the document that starts at line %d: %w", name, bytes.Count(data[:document.start], []byte("\n"))+1, err)
		}
		blobs = append(blobs, found...)
	}
	return blobs, nil
}

// blobsOf returns the document's one blob, or a template's entries.
func blobsOf(data []byte, document blob) ([]blob, error) {
	roots, err := yamldoc.Parse(data[document.document.start:document.document.end])
	if err != nil || len(roots) == 0 || roots[0].Kind != yaml.MappingNode {
		return nil, err
	}
	if err := yamldoc.Unmarshal(roots[0], &document.Meta); err != nil || document.Schema == "" {
		return nil, err
	}
	document.body = bodyOf(data, document.document)
	if document.Schema != templateSchema {
		return []blob{document}, nil
	}

	entries := yamldoc.Get(roots[0], "entries")
	if entries == nil {
		entries = &yaml.Node{}
	}
	items := itemsIn(data, document.body, document.isJSON)
	if len(items) == 0 || len(items) != len(entries.Content) {
		return nil, errors.New("a template needs a list of entries, each of which starts a line of its own")
	}

	blobs := make([]blob, len(items))
	for i, item := range items {
		blobs[i] = blob{file: document.file, body: item, isJSON: document.isJSON, inTemplate: true, indent: indentAt(data, item.start)}
		if err := yamldoc.Unmarshal(entries.Content[i], &blobs[i].Meta); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return blobs, nil
}

// templates returns the files with a basic template, and those of them that have the package.
func templates(files fileset.Set, pkg string) (all, having []string, err error) {
	err = scanTemplates(files, func(b blob) error {
		all = append(all, b.file)
		if b.owner() == pkg {
			having = append(having, b.file)
		}
		return nil
	})
	return slices.Compact(all), slices.Compact(having), err
}

// scanTemplates also reads the files that opm is told to ignore, as a template often is.
func scanTemplates(files fileset.Set, visit func(blob) error) error {
	unlisted := maps.Clone(files)
	maps.DeleteFunc(unlisted, func(name string, _ []byte) bool { return path.Base(name) == ignoreFile })
	return scan(unlisted, templateSchema, func(b blob) error {
		if b.inTemplate {
			return visit(b)
		}
		return nil
	})
}
