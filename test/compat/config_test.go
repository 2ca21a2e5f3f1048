//go:build compat

package compat

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// configFacts reads the config's schema, which a test in pkg/config holds equal to the types that the decoder fills.
func configFacts(t *testing.T, source tree) facts {
	t.Helper()
	var root schema
	fixture.Must(t, json.Unmarshal([]byte(fixture.ReadFile(t, source.path(t, "config/schema.json"))), &root))
	return root.facts("")
}

type schema struct {
	Type       []string
	Items      *schema
	Properties map[string]schema
}

func (s schema) facts(key string) facts {
	var found facts
	if key != "" {
		for _, kind := range s.Type {
			found = append(found, strings.TrimPrefix(key, ".")+" takes "+kind)
		}
	}
	if s.Items != nil {
		found = append(found, s.Items.facts(key+"[]")...)
	}
	for name, property := range s.Properties {
		found = append(found, property.facts(key+"."+name)...)
	}
	return found
}
