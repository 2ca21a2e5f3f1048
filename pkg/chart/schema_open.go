package chart

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/render"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

var remoteReference = regexp.MustCompile(`"\$ref"(\s*:\s*"(?:https?|file)://)`)

// openSchemas has the chart's schema accept the operator's own values. A schema that does already keeps its bytes.
func (a *adaptation) openSchemas() error {
	// Helm would fetch these at every render, here and in the cluster.
	for _, part := range a.parts {
		if text := a.files[part.Dir+schemaFile]; bytes.Contains(text, []byte(`"$ref"`)) {
			a.files[part.Dir+schemaFile] = remoteReference.ReplaceAll(text, []byte(`"x-unfollowed-ref"$1`))
		}
	}

	text := a.files[schemaFile]
	if !bytes.Contains(text, []byte(`"additionalProperties"`)) && !bytes.Contains(text, []byte(`"unevaluatedProperties"`)) {
		return nil
	}
	var root map[string]any
	if err := utiljson.Unmarshal(text, &root); err != nil {
		return fmt.Errorf("%s: %w", schemaFile, err)
	}
	if !admitOwnValues(root) {
		return nil
	}

	var err error
	a.files[schemaFile], err = json.MarshalIndent(root, "", "  ")
	return err
}

func admitOwnValues(root map[string]any) (changed bool) {
	for _, top := range applying(root, root, 0) {
		changed = admit(top, "operator") || changed

		properties, _ := top["properties"].(map[string]any)
		for _, operator := range applying(root, properties["operator"], 0) {
			for _, key := range render.OwnValues {
				changed = admit(operator, key) || changed
			}
		}
	}
	return changed
}

// admit lets a key have any value, if the schema limits the keys that it does not name.
func admit(schema map[string]any, key string) (changed bool) {
	isClosed := slices.ContainsFunc([]string{"additionalProperties", "unevaluatedProperties"}, func(keyword string) bool {
		others, isSet := schema[keyword]
		return isSet && others != true
	})
	properties, _ := schema["properties"].(map[string]any)
	if _, named := properties[key]; named || !isClosed {
		return false
	}

	if properties == nil {
		properties = map[string]any{}
		schema["properties"] = properties
	}
	properties[key] = map[string]any{}
	return true
}

// applying returns a schema with all that it refers to or combines, which describe the same value.
func applying(root map[string]any, node any, depth int) []map[string]any {
	const deepest = 8 // references may form a loop
	schema, isSchema := node.(map[string]any)
	if !isSchema || depth > deepest {
		return nil
	}

	reference, _ := schema["$ref"].(string)
	found := append([]map[string]any{schema}, applying(root, pointedAt(root, reference), depth+1)...)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		members, _ := schema[keyword].([]any)
		for _, member := range members {
			found = append(found, applying(root, member, depth+1)...)
		}
	}
	return found
}

// pointedAt follows a reference within the file, such as #/$defs/values.
func pointedAt(root map[string]any, reference string) any {
	pointer, isLocal := strings.CutPrefix(reference, "#/")
	if !isLocal {
		return nil
	}

	var node any = root
	for step := range strings.SplitSeq(pointer, "/") {
		parent, _ := node.(map[string]any)
		node = parent[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
	}
	return node
}
