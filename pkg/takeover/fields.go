package takeover

import (
	"fmt"
	"slices"
	"strings"
)

// separator is in no key.
const separator = "\x00"

// fields has every part of an object by its path. An item of a list goes by its name, if it has one.
type fields map[string]any

func fieldsOf(object map[string]any) fields {
	all := fields{}
	all.add("", object)
	return all
}

func (f fields) add(path string, value any) {
	f[path] = value
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			f.add(path+separator+key, child)
		}
	case []any:
		for n, item := range value {
			key := fmt.Sprint(n)
			if named, _ := item.(map[string]any); named["name"] != nil {
				key = fmt.Sprint("name=", named["name"])
			}
			f.add(path+separator+key, item)
		}
	}
}

func parentOf(path string) string { return path[:max(0, strings.LastIndex(path, separator))] }

// textOf is false for what is no single value.
func textOf(value any) (string, bool) {
	switch value.(type) {
	case nil, unchosen, map[string]any, []any:
		return "", false
	}
	return fmt.Sprint(value), true
}

// isToolsMark finds a label or an annotation that comes from whatever applied the object, and not from the chart.
func isToolsMark(key string) bool {
	domain, name, _ := strings.Cut(key, "/")
	return name == "instance" || slices.ContainsFunc(
		[]string{"kubectl.kubernetes.io", "deployment.kubernetes.io", "argoproj.io", "fluxcd.io", "helm.sh"},
		func(tool string) bool { return strings.HasSuffix(domain, tool) })
}
