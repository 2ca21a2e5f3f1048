package load

import (
	"errors"
	"io/fs"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// The files that the pipeline of a community repository reads.
const (
	CIFile            = "ci.yaml"
	ReleaseConfigFile = "release-config.yaml"
)

// CIConfig is the content of an operator's CIFile.
type CIConfig struct {
	UpdateGraph string   `json:"updateGraph"`
	Reviewers   []string `json:"reviewers"`
	Merge       bool     `json:"merge"`
	FBC         struct {
		Enabled   bool              `json:"enabled"`
		Promotion string            `json:"version_promotion_strategy"`
		Mappings  []TemplateMapping `json:"catalog_mapping"`
	} `json:"fbc"`
}

// TemplateMapping says which catalogs are rendered from a template.
type TemplateMapping struct {
	Template string   `json:"template_name"`
	Catalogs []string `json:"catalog_names"`
	Type     string   `json:"type"`
}

// ReleaseConfig is the content of a bundle's ReleaseConfigFile.
type ReleaseConfig struct {
	Merge          bool   `json:"merge"`
	DefaultChannel string `json:"defaultChannel"`
	Templates      []struct {
		Template       string   `json:"template_name"`
		Channels       []string `json:"channels"`
		DefaultChannel string   `json:"defaultChannel"`
		Replaces       string   `json:"replaces"`
		Skips          []string `json:"skips"`
		SkipRange      string   `json:"skipRange"`
	} `json:"catalog_templates"`
}

// Settings is one of those files, as far as it could be read.
type Settings[T any] struct {
	Document
	Value T
	Notes []yamldoc.Note
	Err   error
}

// readSettings returns nil if there is no such file.
func readSettings[T any](fsys fs.FS, name, path string) *Settings[T] {
	data, err := readLimited(fsys, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	s := &Settings[T]{Document: Document{File: finding.Join(name, path)}, Err: err}
	if s.Err == nil {
		s.Root, s.Err = yamldoc.ParseOne(data)
	}
	if s.Err == nil {
		s.Notes, s.Err = decoder.Decode(s.Root, &s.Value)
	}
	return s
}
