package config

import "strings"

// Get returns the value at a dotted path.
func (v Values) Get(path string) (any, bool) {
	key, rest, nested := strings.Cut(path, ".")
	value, found := v[key]
	if !nested {
		return value, found
	}
	child, _ := asValues(value)
	return child.Get(rest)
}

// With returns a copy of v that has value at a dotted path.
func (v Values) With(path string, value any) Values {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		value = Values{}.With(rest, value)
	}
	return v.Merged(Values{key: value})
}

// Merged returns a copy of v with over laid on top. Maps merge; anything else is replaced.
// Inner maps come out as map[string]any, the only kind that Helm descends into.
func (v Values) Merged(over Values) Values {
	merged := make(Values, len(v)+len(over))
	for _, layer := range []Values{v, over} {
		for key, value := range layer {
			if child, isMap := asValues(value); isMap {
				under, _ := asValues(merged[key])
				value = map[string]any(under.Merged(child))
			}
			merged[key] = value
		}
	}
	return merged
}

func asValues(value any) (Values, bool) {
	if values, ok := value.(Values); ok {
		return values, true
	}
	values, ok := value.(map[string]any)
	return values, ok
}
