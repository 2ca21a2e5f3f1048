package upstream

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// listing is one chart version in a repository's index.
type listing struct {
	version version.Version
	url     string
	digest  string
	date    time.Time
	// fault says why the listing cannot be used.
	fault error
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (r *Repository) index(ctx context.Context, chart string) ([]listing, []string, error) {
	u, err := r.resolve("index.yaml")
	if err != nil {
		return nil, nil, err
	}
	data, err := r.fetch(ctx, u, yamldoc.MaxBytes)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the index of %s: %w", r, err)
	}
	listings, ignored, err := parseIndex(data, chart)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", public(u), err)
	}
	return listings, ignored, nil
}

// parseIndex returns the chart's listings, oldest first, and why it passed over those with no usable version.
func parseIndex(data []byte, chart string) (listings []listing, ignored []string, err error) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, nil, err
	}
	if yamldoc.Get(root, "entries") == nil {
		return nil, nil, errors.New("not a Helm repository index: it has no entries")
	}
	entries := yamldoc.Get(root, "entries", chart)
	if entries == nil || entries.Kind != yaml.SequenceNode {
		return nil, nil, fmt.Errorf("the index does not list the chart %s", chart)
	}
	byVersion := map[version.Version]listing{}
	for _, node := range entries.Content {
		l, err := parseListing(node)
		if err != nil {
			ignored = append(ignored, fmt.Sprintf("index.yaml line %d: %v", node.Line, err))
			continue
		}
		if earlier, twice := byVersion[l.version]; twice && (earlier.digest != l.digest || earlier.fault != nil) {
			l.fault = errors.New("the index lists it twice, with different digests")
		}
		byVersion[l.version] = l
	}
	return slices.SortedFunc(maps.Values(byVersion), func(a, b listing) int { return a.version.Compare(b.version) }), ignored, nil
}

func parseListing(node *yaml.Node) (listing, error) {
	var entry struct {
		Version string   `yaml:"version"`
		Digest  string   `yaml:"digest"`
		Created string   `yaml:"created"`
		URLs    []string `yaml:"urls"`
	}
	if err := node.Decode(&entry); err != nil {
		return listing{}, err
	}
	text := strings.TrimSpace(entry.Version)
	if strings.Count(text, ".") == 1 && !strings.ContainsAny(text, "-+") {
		text += ".0" // as Helm reads it
	}
	v, err := version.ParseUpstream(text)
	if err != nil {
		return listing{}, err
	}
	l := listing{version: v, digest: strings.TrimPrefix(strings.ToLower(strings.TrimSpace(entry.Digest)), "sha256:"), date: time.Unix(0, 0)}
	if entry.Created != "" {
		// Python's YAML writer puts a space where Helm puts a T.
		if l.date, err = time.Parse(time.RFC3339, strings.Replace(strings.TrimSpace(entry.Created), " ", "T", 1)); err != nil {
			l.fault = fmt.Errorf("the index gives its date as %q, not as in 2026-08-12T19:24:46Z", entry.Created)
		}
	}
	l.date = l.date.UTC().Truncate(time.Second)
	switch {
	case len(entry.URLs) == 0:
		l.fault = errors.New("the index gives no URL for it")
	case !sha256Hex.MatchString(l.digest):
		l.fault = errors.New("the index gives no SHA-256 digest for it, so it cannot be verified")
	default:
		l.url = entry.URLs[0]
	}
	return l, nil
}
