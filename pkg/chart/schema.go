package chart

import (
	"encoding/json"
	"fmt"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

const schemaFile = "values.schema.json"

// correctSchema makes the config's corrections to the chart's schema. One that finds nothing to correct stops the version.
func (a *adaptation) correctSchema() error {
	for _, fix := range a.cfg.Adapt.Schema {
		if !fix.Versions.Spans(a.version) {
			continue
		}

		var schema map[string]any
		if err := utiljson.Unmarshal(a.files[schemaFile], &schema); err != nil {
			return fmt.Errorf("adapt.schema needs a %s that is JSON. Give the entry a range of versions: %w", schemaFile, err)
		}
		for _, path := range fix.Paths {
			if !replaceProperty(schema, strings.Split(path, "."), fix.With.Merged(nil)) {
				return fmt.Errorf("%s: adapt.schema no longer applies: it does not describe %s. Correct the entry, or give it a range of versions", schemaFile, path)
			}
		}

		corrected, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			return err
		}
		a.files[schemaFile] = corrected
	}
	return nil
}

func replaceProperty(schema map[string]any, path []string, with map[string]any) (found bool) {
	properties, _ := schema["properties"].(map[string]any)
	property, found := properties[path[0]]
	if !found {
		return false
	}
	if len(path) == 1 {
		properties[path[0]] = with
		return true
	}

	child, _ := property.(map[string]any)
	return replaceProperty(child, path[1:], with)
}
