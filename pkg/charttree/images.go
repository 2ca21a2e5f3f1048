package charttree

import (
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// ImageName returns the last part of the repository in a value that gives an image: as text, or under repository or
// name. Values often hold the registry apart. It gives nothing for any other value.
func ImageName(value any) string {
	fields, _ := value.(map[string]any)
	for _, candidate := range []any{value, fields["repository"], fields["name"]} {
		if text, _ := candidate.(string); text != "" && !strings.Contains(text, "{{") {
			return path.Base(imageref.Repository(text))
		}
	}
	return ""
}
