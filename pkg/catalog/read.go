package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// split returns each document of a catalog that YAML wrote, with its leading "---".
func split(data []byte) [][]byte {
	var documents [][]byte
	for len(data) > 0 {
		end := len(data)
		if i := bytes.Index(data, []byte("\n---\n")); i >= 0 {
			end = i + 1
		}
		documents = append(documents, slices.Clip(data[:end]))
		data = data[end:]
	}
	return documents
}

// ByDigest returns a catalog's documents unparsed, as entries that are good only for writing out again.
func ByDigest(data []byte) map[string]Entry {
	entries := map[string]Entry{}
	for _, text := range split(data) {
		entry := Entry{text: text}
		entries[entry.Digest()] = entry
	}
	return entries
}

// ReadEntries takes the entries back out of a catalog that this tool wrote for the package.
func ReadEntries(data []byte, pkg string) (Entries, error) {
	entries := Entries{}
	for _, text := range split(data) {
		b, err := decodeBundle(text)
		if err != nil {
			return nil, fmt.Errorf("its %s is not as this tool writes it: %w", FileName, err)
		}
		if b.Schema != declcfg.SchemaBundle {
			continue
		}

		v, err := versionOf(b)
		if err != nil {
			return nil, err
		}
		if b.Package != pkg || b.Name != v.CSVName(pkg) {
			return nil, fmt.Errorf("it holds %s of the package %s, which this tool would not carry over", b.Name, b.Package)
		}
		entries[v] = entryOf(b, text)
	}
	return entries, nil
}

// withoutListing empties what only a console shows of an entry, which is nearly all of it.
func withoutListing(text []byte) []byte {
	const property, next = "\n- type: olm.csv.metadata\n", "\nrelatedImages:\n"
	before, rest, hasListing := bytes.Cut(text, []byte(property))
	listing, after, isWhole := bytes.Cut(rest, []byte(next))
	if !hasListing || !isWhole || bytes.Contains(listing, []byte("\n-")) {
		return text
	}
	return slices.Concat(before, []byte(property+"  value: {}"+next), after)
}

// loadWithoutEntries reads the package, its channels and deprecations. A long history is slow to parse.
func loadWithoutEntries(data []byte) (*declcfg.DeclarativeConfig, error) {
	isEntry := func(text []byte) bool { return bytes.HasSuffix(text, []byte("\nschema: "+declcfg.SchemaBundle+"\n")) }
	return declcfg.LoadReader(bytes.NewReader(slices.Concat(slices.DeleteFunc(split(data), isEntry)...)))
}

// decodeBundle takes a document of any schema. It refuses one that could not be joined to others as it is.
func decodeBundle(text []byte) (declcfg.Bundle, error) {
	root, err := yamldoc.ParseOne(withoutListing(text))
	if err != nil {
		return declcfg.Bundle{}, err
	}
	var b declcfg.Bundle
	if err := yamldoc.Unmarshal(root, &b); err != nil {
		return declcfg.Bundle{}, err
	}

	if !bytes.HasPrefix(text, []byte("---\n")) || !bytes.HasSuffix(text, []byte("\n")) {
		return declcfg.Bundle{}, errors.New("a document does not stand between --- lines")
	}
	return b, nil
}
