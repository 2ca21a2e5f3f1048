package branch

import (
	"maps"
	"regexp"
	"slices"
	"text/template"
)

// solveValue asks propose what a value could be instead. It proposes nothing for one that is right as it is.
// Where the path has anyKey, all the values that fit it change together.
func (s *solver) solveValue(t term, propose func(path []string, value any) []any) []Change {
	pattern, isValue := valuePath(t)
	if !isValue {
		return asItIs()
	}

	ways := asItIs()
	for _, path := range expand(s.current, nil, pattern) {
		var own []Change
		for _, value := range propose(path, valueAt(s.current, path)) {
			own = append(own, Set(path, value))
		}
		if len(own) > 0 {
			ways = combined(ways, own)
		}
	}
	return ways
}

func expand(values map[string]any, prefix, pattern []string) [][]string {
	if !slices.Contains(pattern, anyKey) {
		return [][]string{slices.Concat(prefix, pattern)}
	}
	keys := pattern[:1]
	if pattern[0] == anyKey {
		keys = slices.Sorted(maps.Keys(values))
	}

	var paths [][]string
	for _, key := range keys {
		inner, _ := values[key].(map[string]any)
		paths = append(paths, expand(inner, append(slices.Clone(prefix), key), pattern[1:])...)
	}
	return paths
}

func valueAt(values map[string]any, path []string) any {
	for _, key := range path[:len(path)-1] {
		values, _ = values[key].(map[string]any)
	}
	return values[path[len(path)-1]]
}

func isTrue(value any) bool {
	truth, _ := template.IsTrue(value)
	return truth
}

// candidates returns values of the same type as the present one, that are true or false as wanted.
func (s *solver) candidates(path []string, value any, want bool) []any {
	if isTrue(value) == want {
		return nil
	}
	if !want {
		return []any{emptied(value)}
	}

	switch value.(type) {
	case bool:
		return []any{true}
	case float64, int:
		return []any{1}
	case []any:
		return []any{[]any{Placeholder}, []any{s.filled(append(slices.Clone(path), anyKey))}}
	case map[string]any:
		// A mapping that a loop goes through may hold mappings.
		return []any{s.filled(path), map[string]any{Placeholder: s.filled(append(slices.Clone(path), anyKey))}}
	case string:
		return []any{guess(path)}
	}
	if len(s.childrenOf(path)) > 0 {
		return []any{s.filled(path)}
	}
	return []any{guess(path), []any{Placeholder}}
}

// emptied gives null for a mapping, since an empty one would be merged with the default.
func emptied(value any) any {
	switch value.(type) {
	case bool:
		return false
	case string:
		return ""
	case float64, int:
		return 0
	case []any:
		return []any{}
	}
	return nil
}

// filled returns a mapping with the first key that a template reads from it.
func (s *solver) filled(path []string) map[string]any {
	children := s.childrenOf(path)
	if len(children) == 0 {
		return map[string]any{Placeholder: Placeholder}
	}

	child := append(slices.Clone(path), children[0])
	if len(s.childrenOf(child)) > 0 {
		return map[string]any{children[0]: s.filled(child)}
	}
	return map[string]any{children[0]: guess(child)}
}

func (s *solver) childrenOf(path []string) []string {
	var children []string
	for _, paths := range s.read {
		for _, read := range paths {
			isBelow := len(read) > len(path) && slices.Equal(read[:len(path)], path)
			if isBelow && read[len(path)] != anyKey {
				children = append(children, read[len(path)])
			}
		}
	}
	slices.Sort(children)
	return children
}

var (
	switchName = regexp.MustCompile(`^(create|install|enabled?|use[A-Z].*|enable[A-Z].*)$|Enabled$`)
	numberName = regexp.MustCompile(`^(min|max)[A-Z]|(^p|P)ort$|(^r|R)eplicas$|Count$|Seconds$`)
)

// IsSwitch reports whether a value's key is one that charts turn things on with.
func IsSwitch(key string) bool { return switchName.MatchString(key) }

// guess goes by a value's name, where no default shows its type.
func guess(path []string) any {
	switch key := path[len(path)-1]; {
	case IsSwitch(key):
		return true
	case numberName.MatchString(key):
		return 1
	}
	return Placeholder
}
