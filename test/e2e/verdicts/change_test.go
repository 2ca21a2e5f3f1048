//go:build real

package verdicts

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// operation is one of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	From  string `json:"from,omitempty"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func set(path string, value any) operation { return operation{Op: "add", Path: path, Value: value} }

func replace(path string, value any) operation {
	return operation{Op: "replace", Path: path, Value: value}
}

func (o operation) String() string {
	switch o.Op {
	case "remove":
		return o.Path + " removed"
	case "move":
		return o.From + " misspelt"
	case "copy":
		return o.From + " repeated"
	}
	value, _ := json.Marshal(o.Value) // it came from JSON
	return fmt.Sprintf("%s set to %.40s", o.Path, value)
}

// change is one field's, in one part.
type change struct {
	part part
	operation
}

// drawChanges returns so many of all the changes that there are. A shorter draw is the start of a longer one.
func drawChanges(t *testing.T, parts []part, seed uint64, count int) []change {
	t.Helper()
	var all []change
	for _, p := range parts {
		var content any
		fixture.Must(t, json.Unmarshal(p.content, &content))
		for _, o := range changesBelow("", content) {
			all = append(all, change{p, o})
		}
	}

	random := rand.New(rand.NewPCG(seed, 0))
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	t.Logf("drawing %d of %d changes", min(count, len(all)), len(all))
	return all[:min(count, len(all))]
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// changesBelow lists the slips that can be made in a value.
func changesBelow(path string, value any) []operation {
	var all []operation
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			at := path + "/" + pointerEscapes.Replace(key)
			all = append(all, operation{Op: "remove", Path: at}, operation{Op: "move", From: at, Path: at + "x"})
			all = append(all, changesBelow(at, value[key])...)
		}
	case []any:
		all = append(all, replace(path, []any{}), operation{Op: "copy", From: path + "/0", Path: path + "/-"})
		for i, item := range value {
			all = append(all, changesBelow(fmt.Sprint(path, "/", i), item)...)
		}
	default:
		for _, other := range insteadOf(value) {
			if other != value {
				all = append(all, replace(path, other))
			}
		}
	}
	return all
}

func insteadOf(value any) []any {
	switch value := value.(type) {
	case string:
		return []any{"", "*", "Not valid!", value + "x", strings.ToUpper(value), value + strings.Repeat("x", 64), 7.0}
	case bool:
		return []any{!value, "yes please"}
	default:
		return []any{0.0, -1.0, 31.0, 70000.0, "ten"}
	}
}
