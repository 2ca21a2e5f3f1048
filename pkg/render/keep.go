package render

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
)

// call is a generator with its arguments.
type call struct {
	function string
	args     []any
}

// keeper answers the calls of generators in one run of the templates, from a State where it can.
type keeper struct {
	*renderer
	kept  State
	asked map[string]call
	// open has the files that are being rendered, innermost last. A file may include another for a checksum.
	open []*openFile
}

// openFile counts its calls afresh, so a file that another includes has the same values both times.
type openFile struct {
	name  string
	calls map[string]int
	// caller is the site of the file's latest include.
	caller string
}

func newKeeper(r *renderer, kept State) *keeper {
	k := &keeper{renderer: r, kept: kept, asked: map[string]call{}}
	k.enter(OverlayFile)
	return k
}

func (k *keeper) enter(name string) {
	k.open = append(k.open, &openFile{name: name, calls: map[string]int{}})
}

func (k *keeper) file() *openFile { return k.open[len(k.open)-1] }

func (k *keeper) funcs(budget *budget) template.FuncMap {
	return template.FuncMap{
		"olmEnter": func(name string) (string, error) {
			k.enter(name)
			return "", budget.spend(1, 0)
		},
		"olmLeave": func() string {
			k.open = k.open[:len(k.open)-1]
			return ""
		},
		"olmInclude": func(site, name string) (string, error) {
			if site != "" {
				k.file().caller = site
			}
			return name, budget.spend(1, 0)
		},
		"olmInstrument": func(site string, item []any, text string) (string, error) {
			if err := budget.spend(1, float64(len(text))); err != nil || !strings.Contains(text, "{{") {
				return text, err
			}
			return instrumenter{file: "tpl", text: text, scope: site + asJSON(itemName(item)) + "/"}.run()
		},
		"olmKeep": func(label, site string, context any, item []any, function string, args ...any) (any, error) {
			if strings.HasSuffix(k.file().name, notesFile) {
				return k.drawForNotes(call{function, args})
			}
			return k.keep(k.keyOf(label, site, context, item), call{function, args})
		},
	}
}

// keyOf names a generated value. A call that runs several times is told apart by the loop's item and by what its helper
// was given, and only then by counting. So one more user in a list takes nobody else's password.
func (k *keeper) keyOf(label, site string, context any, item []any) string {
	file := k.file()
	identity := append([]any{file.name, site}, itemName(item)...)
	switch {
	case holdsChartContext(context, 0):
	case holdsChartContext(context, 2):
		identity = append(identity, textsIn(context)...)
	default:
		// What such a helper is given may be the very value that a user can set, so its caller names it.
		identity = append(identity, file.caller)
	}

	known := asJSON(identity)
	file.calls[known]++
	return generatedPrefix + label + "." + digest(known + strconv.Itoa(file.calls[known]))[:10]
}

// itemName returns what a loop's item is known by, if anything.
func itemName(variables []any) []any {
	for _, variable := range variables {
		if reflect.ValueOf(variable).Kind() == reflect.String {
			return []any{variable}
		}
		for _, field := range []string{"name", "username", "user", "key"} {
			if name := asDict(variable)[field]; isSet(name) {
				return []any{name}
			}
		}
	}
	return nil
}

// holdsChartContext reports whether a template's "$" is a chart's own, or has one within depth dicts or lists.
func holdsChartContext(context any, depth int) bool {
	if asDict(asDict(context)["Release"]) != nil {
		return true
	}
	return depth > 0 && slices.ContainsFunc(membersOf(context), func(member any) bool { return holdsChartContext(member, depth-1) })
}

func textsIn(context any) []any {
	return slices.DeleteFunc(membersOf(context), func(member any) bool { return reflect.ValueOf(member).Kind() != reflect.String })
}

// membersOf returns a list's items, or a dict's values in the order of their keys.
func membersOf(value any) []any {
	if list, isList := value.([]any); isList {
		return slices.Clone(list)
	}
	return sortedValues(asDict(value))
}

func asDict(value any) map[string]any {
	if values, isValues := value.(common.Values); isValues {
		return values
	}
	dict, _ := value.(map[string]any)
	return dict
}

func isSet(value any) bool {
	set, _ := template.IsTrue(value)
	return set
}

// keep gives the value under a key. A random value stays even if its length changes, and a salted one follows what it is made from.
func (k *keeper) keep(key string, c call) (any, error) {
	if isCertificate(c.function) {
		return k.certificates.unnamed(k.kept, key, c)
	}

	if generators[c.function] == salted {
		inputs := digestOf(c.args)
		if k.kept[key+inputsSuffix] != inputs {
			delete(k.kept, key)
		}
		k.kept[key+inputsSuffix] = inputs
	}
	if _, isKept := k.kept[key]; !isKept {
		made, err := k.generate(c)
		if err != nil {
			return nil, err
		}
		k.kept[key] = made
	}

	k.asked[key] = c
	return typed(c.function, k.kept[key])
}

// drawForNotes keeps nothing, since a chart's notes are run only for the values that they refuse.
func (k *keeper) drawForNotes(c call) (any, error) {
	if isCertificate(c.function) {
		return KeyPair{}, nil
	}
	made, err := k.generate(c)
	if err != nil {
		return nil, err
	}
	return typed(c.function, made)
}

func (r *renderer) generate(c call) (string, error) {
	if c.function == "now" {
		return r.in.Now.UTC().Format(time.RFC3339), nil
	}

	const longest = 1 << 20
	takesLength := generators[c.function] == random && len(c.args) == 1
	if takesLength && asInt(c.args[0]) > longest {
		return "", fmt.Errorf("%s passes the limit of %d characters", c.function, longest)
	}
	return r.in.Generator.Value(c.function, c.args)
}

// typed turns a kept text back into what its function gives.
func typed(function, text string) (any, error) {
	switch function {
	case "randInt":
		return strconv.Atoi(text)
	case "now":
		return time.Parse(time.RFC3339, text)
	}
	return text, nil
}

// GeneratedKeys returns the keys of the values in a state that are no certificates, in order.
func (s State) GeneratedKeys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(key string) bool {
		describesAnother := strings.HasSuffix(key, crtSuffix) || strings.HasSuffix(key, keySuffix) || strings.HasSuffix(key, inputsSuffix)
		return describesAnother || !strings.HasPrefix(key, generatedPrefix)
	})
}
