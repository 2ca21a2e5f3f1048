package load

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/utils/lru"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// A CRD mostly differs from the last version's only in its labels. soundSpecs holds the large specs in which nothing
// was found, by the digest of their text, so that only the rest is checked again. Nothing may change them.
var soundSpecs = lru.New(6)

const leastSpecToRemember = 64 << 10

type specDigest [sha256.Size]byte

// parseCRDOnce is parseCRD, given the document's text.
func parseCRDOnce(doc Document, text []byte) (*CRD, []yamldoc.Note, error) {
	digest, standsAlone := digestOfSpec(doc, text)
	if !standsAlone {
		return parseCRD(doc)
	}

	if spec, known := soundSpecs.Get(digest); known {
		if c, notes, err := parseCRD(withBareSchemas(doc)); isSound(c, notes, err) {
			c.Spec = spec.(apiextensions.CustomResourceDefinitionSpec)
			return c, nil, nil
		}
	}

	c, notes, err := parseCRD(doc)
	if isSound(c, notes, err) {
		soundSpecs.Add(digest, c.Spec)
	}
	return c, notes, err
}

func isSound(c *CRD, notes []yamldoc.Note, err error) bool {
	return err == nil && !c.V1beta1 && len(notes) == 0 && len(c.Refusals) == 0
}

// digestOfSpec takes all from the spec's line on, unless an alias there could stand for something before it.
func digestOfSpec(doc Document, text []byte) (specDigest, bool) {
	head, spec, _ := bytes.Cut(text, []byte("\nspec:\n"))
	line := bytes.Count(head, []byte("\n")) + 2
	isItsKey := slices.ContainsFunc(doc.Root.Content, func(key *yaml.Node) bool { return key.Value == "spec" && key.Line == line && key.Column == 1 })
	if len(spec) < leastSpecToRemember || !isItsKey || bytes.ContainsAny(head, "&%") {
		return specDigest{}, false
	}
	return sha256.Sum256(spec), true
}

// withBareSchemas returns the document with a schema for each version that says nothing.
func withBareSchemas(doc Document) Document {
	bare, _ := yamldoc.ParseOne([]byte("{openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}")) // it is valid

	versions := &yaml.Node{Kind: yaml.SequenceNode}
	if written := yamldoc.Get(doc.Root, "spec", "versions"); written != nil {
		for _, version := range written.Content {
			versions.Content = append(versions.Content, yamldoc.Replaced(version, bare, "schema"))
		}
	}
	return Document{File: doc.File, Root: yamldoc.Replaced(doc.Root, versions, "spec", "versions")}
}
