package export

import "github.com/operator-framework/operator-registry/alpha/declcfg"

// These are the community pipeline's own files, as far as we write them.

type ciConfig struct {
	Reviewers   []string `json:"reviewers"`
	UpdateGraph string   `json:"updateGraph,omitempty"`
	FBC         struct {
		Enabled   bool             `json:"enabled"`
		Promotion string           `json:"version_promotion_strategy"`
		Mappings  []catalogMapping `json:"catalog_mapping"`
	} `json:"fbc,omitzero"`
}

type catalogMapping struct {
	Template string   `json:"template_name"`
	Catalogs []string `json:"catalog_names"`
	Type     string   `json:"type"`
}

type catalogTemplate struct {
	Schema  string            `json:"schema"`
	Entries []declcfg.Package `json:"entries"`
}

type releaseConfig struct {
	Templates []releaseEntry `json:"catalog_templates"`
}

type releaseEntry struct {
	Template  string   `json:"template_name"`
	Channels  []string `json:"channels"`
	Replaces  string   `json:"replaces,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}
