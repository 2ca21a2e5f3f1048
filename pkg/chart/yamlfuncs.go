package chart

import (
	"encoding/json"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/manifest"
	"github.com/agones-operator/agones-olm/pkg/memo"
)

// yamlFuncs give what Helm's functions of these names give. Renders pass the same objects through them again and again,
// so these remember the slow half of each conversion.
var yamlFuncs = template.FuncMap{"toYaml": toYAML, "fromYaml": fromYAML}

var asJSON = memo.Table[[]byte]{Limit: 1 << 20}

func toYAML(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	text, err := manifest.FromJSON(data)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(string(text), "\n")
}

func fromYAML(text string) map[string]any {
	object := map[string]any{}
	data, err := asJSON.Get([]byte(text), yaml.YAMLToJSON)
	if err == nil && string(data) != "null" {
		err = json.Unmarshal(data, &object)
	}
	if err != nil {
		object["Error"] = err.Error()
	}
	return object
}
