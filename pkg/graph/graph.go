// Package graph lays versions out in channels, and predicts the upgrades that OLM takes through them.
package graph

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
)

// Entry is one bundle's place in a channel. It describes any catalog's bundles, not only ours.
type Entry struct {
	Name    string
	Version semver.Version
	// Release is the bundle's spec.release; empty for a first build.
	Release    string
	Replaces   string
	Skips      []string
	SkipRange  string
	Deprecated bool
}

// Compare orders entries by version, then by release.
func (e Entry) Compare(other Entry) int {
	return cmp.Or(
		e.Version.Compare(other.Version),
		slices.CompareFunc(releaseParts(e.Release), releaseParts(other.Release), semver.PRVersion.Compare),
	)
}

// Label is the entry's version as people write it, with its release.
func (e Entry) Label() string {
	if e.Release != "" {
		return e.Version.String() + "-" + e.Release
	}
	return e.Version.String()
}

func releaseParts(release string) []semver.PRVersion {
	if release == "" {
		return nil
	}
	var parts []semver.PRVersion
	for part := range strings.SplitSeq(release, ".") {
		number, err := strconv.ParseUint(part, 10, 64)
		parts = append(parts, semver.PRVersion{VersionStr: part, VersionNum: number, IsNum: err == nil})
	}
	return parts
}

// Channel is a named set of entries.
type Channel struct {
	Name       string
	Entries    []Entry
	Deprecated bool
}

// Heads returns the entries that no other entry replaces or skips. A valid channel has one.
func (c Channel) Heads() []Entry {
	superseded := map[string]bool{}
	for _, e := range c.Entries {
		superseded[e.Replaces] = true
		for _, name := range e.Skips {
			superseded[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool { return superseded[e.Name] })
}

// Package is the channels of one operator.
type Package struct {
	Name           string
	DefaultChannel string
	Channels       []Channel
}
