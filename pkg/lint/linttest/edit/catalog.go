package edit

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"
)

// Entries replaces the channel's entries. Each is the inside of a flow mapping, after "name: ".
func Entries(list ...string) Edit {
	return Catalog.Rewrite(func(text string) string {
		before, rest, _ := strings.Cut(text, "entries:\n")
		_, after, _ := strings.Cut(rest, "---\n")
		return before + "entries:\n- {name: " + strings.Join(list, "}\n- {name: ") + "}\n---\n" + after
	})
}

// WithoutBundle takes a bundle's blob out of the catalog, and leaves its entry.
func WithoutBundle(name string) Edit {
	return Catalog.Swap("schema: olm.bundle\npackage: widgets\nname: "+name, "schema: example.withdrawn")
}

// Embedding gives the catalog's first bundle an olm.bundle.object.
func Embedding(object string) Edit {
	const next = "- type: olm.package"
	encoded := base64.StdEncoding.EncodeToString([]byte(object))
	return Catalog.Swap(next, "- {type: olm.bundle.object, value: {data: "+encoded+"}}\n"+next)
}

// AsJSON turns the YAML documents of a fixture into a stream of JSON objects.
func AsJSON(text string) string {
	var out bytes.Buffer
	for document := range strings.SplitSeq(text, "---\n") {
		compact, _ := yaml.YAMLToJSON([]byte(document)) // the fixtures are valid
		_ = json.Indent(&out, compact, "", "\t")
		out.WriteByte('\n')
	}
	return out.String()
}
