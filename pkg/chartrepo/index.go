package chartrepo

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// maxIndexValues lets an index of ordinary density reach the limit on its size. A public repository's index
// lists every version of every chart, and can be tens of megabytes.
const maxIndexValues = 8_000_000

func parseIndex(data []byte, chart string) (contents, error) {
	root, err := yamldoc.ParseOneWithin(data, maxIndexValues)
	if err != nil {
		return contents{}, err
	}
	if yamldoc.Get(root, "entries") == nil {
		return contents{}, errors.New("not a Helm repository index: it has no entries")
	}
	entries := yamldoc.Get(root, "entries", chart)
	if entries == nil || entries.Kind != yaml.SequenceNode {
		return contents{}, fmt.Errorf("the index does not list the chart %s", chart)
	}

	var found contents
	for _, entry := range entries.Content {
		l, err := parseEntry(entry)
		if err != nil {
			found.ignored = append(found.ignored, fmt.Sprintf("index.yaml line %d: %v", entry.Line, err))
			continue
		}
		found.listings = append(found.listings, l)
	}
	found.listings = onePerVersion(found.listings)
	return found, nil
}

// parseEntry fails only for an entry with no usable version. Anything else is that version's fault.
func parseEntry(entry *yaml.Node) (listing, error) {
	tag, err := textAt(entry, "version")
	if err != nil {
		return listing{}, err
	}
	v, err := parseVersion(tag)
	if err != nil {
		return listing{}, err
	}

	l := listing{version: v, tag: tag}
	l.fault = l.readDetails(entry)
	return l, nil
}

func parseVersion(text string) (version.Version, error) {
	if strings.Count(text, ".") == 1 && !strings.ContainsAny(text, "-+") {
		text += ".0" // as Helm reads it
	}
	return version.ParseUpstream(text)
}

func (l *listing) readDetails(entry *yaml.Node) error {
	urls := yamldoc.Get(entry, "urls")
	if urls == nil || urls.Kind != yaml.SequenceNode || len(urls.Content) == 0 {
		return errors.New("the index gives no list of URLs for it")
	}
	if urls.Content[0].Decode(&l.url) != nil || l.url == "" {
		return errors.New("the index gives no URL for it")
	}

	digest, err := textAt(entry, "digest")
	if err != nil {
		return err
	}
	l.digest, err = parseDigest(digest)
	if err != nil {
		return err
	}

	created, err := textAt(entry, "created")
	if err != nil {
		return err
	}
	l.date, err = parseDate(created)
	return err
}

// textAt gives nothing for a key that is missing or null.
func textAt(entry *yaml.Node, key string) (string, error) {
	node := yamldoc.Get(entry, key)
	switch {
	case node == nil, node.Tag == "!!null":
		return "", nil
	case node.Kind != yaml.ScalarNode:
		return "", fmt.Errorf("its %s in the index is not a single value", key)
	}
	return strings.TrimSpace(node.Value), nil
}

func parseDigest(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	digest := "sha256:" + strings.TrimPrefix(strings.ToLower(text), "sha256:")
	if !sha256Digest.MatchString(digest) {
		return "", fmt.Errorf("the index gives %q, which is not a SHA-256 digest, so it cannot be verified", text)
	}
	return digest, nil
}
