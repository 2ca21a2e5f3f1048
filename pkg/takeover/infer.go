package takeover

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Objects that were only rendered keep no record of their values. So each of the chart's values in turn is set to a
// marker, to see where it lands, and what the cluster has in that place is tried as the value. It stays if the render
// then agrees with the cluster in more fields. What this misses shows in the preview.

const (
	textMarker   = "olm-marker"
	numberMarker = int64(31337)
)

// guess is a spec, and what it renders.
type guess struct {
	spec    config.Values
	objects map[render.Query]fields
	// score counts the fields that the cluster has too, less the others.
	score int
}

type inference struct {
	*renderer
	best guess
	// set has the paths of its values, and generated is the set of the fields that no value decides.
	set       [][]string
	generated map[string]bool
	live      map[render.Query]fields
	edits     []config.Edit
	// failure is the cluster's first. A render that the chart refuses is none.
	failure error
}

func infer(ctx context.Context, r *renderer, edits []config.Edit) (config.Values, error) {
	in := &inference{renderer: r, edits: edits, live: map[render.Query]fields{}}
	if err := in.start(ctx); err != nil {
		return nil, err
	}

	// One value may turn on the objects in which others show. A list comes last, since it could stand in for a single
	// value, as a list of variables can.
	values := r.chart.AllValues()
	for before := in.best.score - 1; before < in.best.score && in.failure == nil; {
		before = in.best.score
		in.improve(ctx, nil, values, in.singleValues)
	}
	in.improve(ctx, nil, values, in.collections)

	for _, path := range in.set {
		if tried, err := in.try(ctx, without(in.best.spec, path)); err == nil && tried.score >= in.best.score {
			in.best = tried
		}
	}
	return in.best.spec, in.failure
}

// start renders twice, with other keys and passwords, to see which fields are generated.
func (in *inference) start(ctx context.Context) error {
	first, firstErr := in.try(ctx, config.Values{})
	in.input.State, in.input.Cache = nil, &render.Cache{}
	second, secondErr := in.try(ctx, config.Values{})

	in.generated = map[string]bool{}
	for q, object := range first.objects {
		for path, value := range object {
			if _, isSingle := textOf(value); isSingle && value != second.objects[q][path] {
				in.generated[path] = true
			}
		}
	}

	var err error
	in.best, err = in.try(ctx, config.Values{})
	return cmp.Or(firstErr, secondErr, err)
}

// source gives the values to try at a path, which has the value now.
type source func(ctx context.Context, path []string, now any) []any

func (in *inference) improve(ctx context.Context, parent []string, defaults map[string]any, candidates source) {
	for _, key := range slices.Sorted(maps.Keys(defaults)) {
		path := append(slices.Clone(parent), key)
		now, isSet, _ := unstructured.NestedFieldNoCopy(in.best.spec, path...)
		if !isSet {
			now = defaults[key]
		}

		for _, candidate := range candidates(ctx, path, now) {
			if tried, err := in.try(ctx, with(in.best.spec, path, candidate)); err == nil && tried.score > in.best.score {
				in.best, in.set = tried, append(in.set, path)
			}
		}
		if children, isMap := defaults[key].(map[string]any); isMap {
			in.improve(ctx, path, children, candidates)
		}
	}
}

func with(spec config.Values, path []string, value any) config.Values {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return spec.Merged(value.(map[string]any))
}

func (in *inference) singleValues(ctx context.Context, path []string, now any) []any {
	switch now := now.(type) {
	case nil:
		return in.texts(ctx, path, "")
	case bool:
		return []any{!now}
	case string:
		return in.texts(ctx, path, now)
	case float64, int64:
		return in.numbers(ctx, path, now)
	}
	return nil
}

func (in *inference) collections(ctx context.Context, path []string, now any) []any {
	switch now.(type) {
	case nil:
		return slices.Concat(in.mappings(ctx, path), in.lists(ctx, path))
	case []any:
		return in.lists(ctx, path)
	case map[string]any:
		return in.mappings(ctx, path)
	}
	return nil
}

func (in *inference) try(ctx context.Context, spec config.Values) (guess, error) {
	objects, err := in.render(ctx, spec)
	tried := guess{spec: spec, objects: map[render.Query]fields{}}
	for _, o := range objects {
		q := in.queryFor(o)
		tried.objects[q] = fieldsOf(o.Object)
		for path, value := range tried.objects[q] {
			if text, isSingle := textOf(value); isSingle && text != "" {
				tried.score += in.agreement(ctx, q, path, text)
			}
		}
	}
	return tried, err
}

func (in *inference) agreement(ctx context.Context, q render.Query, path, text string) int {
	live := in.liveFields(ctx, q)
	actual, isThere := textOf(live[path])
	isZero := text == "false" || text == "0"
	switch {
	case in.generated[path], live.isUnchosen(path):
		return 0
	case actual == text:
		return 1
	case !isThere && len(live) > 1 && isZero:
		return 0 // the server leaves these out
	}
	return -1
}

func (in *inference) liveFields(ctx context.Context, q render.Query) fields {
	if in.live[q] == nil && !strings.Contains(q.Name+q.Namespace, textMarker) {
		object, err := in.lookUp(ctx, q)
		in.live[q] = fieldsOf(object)
		in.live[q].markUnchosen(in.edits)
		if in.failure == nil && !isBadName(q) {
			in.failure = err
		}
	}
	return in.live[q]
}

func isBadName(q render.Query) bool { return strings.ContainsAny(q.Name+q.Namespace, "/%") }

// landing is a field in which a marker shows.
type landing struct {
	object     render.Query
	path, text string
	// beside is the whole object that has the marker.
	beside fields
}

func (in *inference) landings(ctx context.Context, path []string, value any, marker string) []landing {
	marked, _ := in.try(ctx, with(in.best.spec, path, value)) // a chart that refuses the marker renders nothing
	var found []landing
	for q, object := range marked.objects {
		for at, field := range object {
			if text, _ := textOf(field); strings.Contains(text, marker) {
				found = append(found, landing{q, at, text, object})
			}
		}
	}
	slices.SortFunc(found, func(a, b landing) int { return strings.Compare(a.object.Name+a.path, b.object.Name+b.path) })
	return found
}

// mayBeWrong spares a render for a value that shows in no field which differs from the cluster's.
func (in *inference) mayBeWrong(ctx context.Context, now string) bool {
	for q, object := range in.best.objects {
		for path, value := range object {
			if text, isSingle := textOf(value); isSingle && strings.Contains(text, now) && in.agreement(ctx, q, path, text) < 0 {
				return true
			}
		}
	}
	return now == "" || now == "0"
}

func (in *inference) texts(ctx context.Context, path []string, now string) (found []any) {
	if !in.mayBeWrong(ctx, now) {
		return nil
	}
	for _, l := range in.landings(ctx, path, textMarker, textMarker) {
		found = appendNew(found, in.between(ctx, l, textMarker))
	}
	if found == nil {
		found = in.textsInPlaceOf(ctx, now)
	}
	return slices.DeleteFunc(found, func(text any) bool { return text == "" })
}

// textsInPlaceOf is for a value whose marker the chart refuses, as Agones does with an unknown feature gate.
func (in *inference) textsInPlaceOf(ctx context.Context, now string) (found []any) {
	for q, object := range in.best.objects {
		for path, value := range object {
			if actual, isText := in.liveFields(ctx, q)[path].(string); isText && value == now && in.agreement(ctx, q, path, now) < 0 {
				found = appendNew(found, actual)
			}
		}
	}
	slices.SortFunc(found, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
	return found
}

func (in *inference) numbers(ctx context.Context, path []string, now any) (found []any) {
	if text, _ := textOf(now); !in.mayBeWrong(ctx, text) {
		return nil
	}
	marker := strconv.FormatInt(numberMarker, 10)
	for _, l := range in.landings(ctx, path, numberMarker, marker) {
		if number, err := strconv.ParseInt(in.between(ctx, l, marker), 10, 64); err == nil {
			found = appendNew(found, number)
		}
	}
	return found
}

// between returns what the cluster has in the marker's place, if the text around that is the same.
func (in *inference) between(ctx context.Context, l landing, marker string) string {
	before, after, _ := strings.Cut(l.text, marker)
	actual, _ := textOf(in.liveFields(ctx, l.object)[l.path])
	actual, hasStart := strings.CutPrefix(actual, before)
	actual, hasEnd := strings.CutSuffix(actual, after)
	if !hasStart || !hasEnd {
		return ""
	}
	return actual
}

// mappings takes the keys that the cluster has there, and that the chart does not write by itself.
func (in *inference) mappings(ctx context.Context, path []string) (found []any) {
	for _, l := range in.landings(ctx, path, map[string]any{textMarker: textMarker}, textMarker) {
		at := parentOf(l.path)
		actual, _ := in.liveFields(ctx, l.object)[at].(map[string]any)
		added := maps.Clone(actual)
		maps.DeleteFunc(added, func(key string, _ any) bool {
			return l.beside[at+separator+key] != nil || isToolsMark(key)
		})
		if len(added) > 0 {
			found = appendNew(found, added)
		}
	}
	return found
}

// lists takes the cluster's list less the chart's own items. For a list of namespaces, it looks which have
// the object that the marker brings.
func (in *inference) lists(ctx context.Context, path []string) (found []any) {
	for _, l := range in.landings(ctx, path, []any{textMarker}, textMarker) {
		if l.object.Namespace == textMarker {
			found = appendNew(found, in.namespacesWith(ctx, l.object))
			continue
		}

		at := parentOf(l.path)
		actual, _ := in.liveFields(ctx, l.object)[at].([]any)
		own, _ := l.beside[at].([]any)
		added := slices.DeleteFunc(slices.Clone(actual), func(item any) bool {
			return slices.ContainsFunc(own, func(other any) bool { return isSameItem(item, other) })
		})
		found = appendNew(found, added)
	}
	return slices.DeleteFunc(found, func(list any) bool { return len(list.([]any)) == 0 })
}

func isSameItem(a, b any) bool {
	first, _ := a.(map[string]any)
	second, _ := b.(map[string]any)
	return reflect.DeepEqual(a, b) || first["name"] != nil && first["name"] == second["name"]
}

func (in *inference) namespacesWith(ctx context.Context, q render.Query) []any {
	list, err := in.lookUp(ctx, render.Query{APIVersion: q.APIVersion, Kind: q.Kind})
	if in.failure == nil {
		in.failure = err
	}

	namespaces := []any{}
	items, _ := list["items"].([]any)
	for _, item := range items {
		if o := (unstructured.Unstructured{Object: item.(map[string]any)}); o.GetName() == q.Name {
			namespaces = append(namespaces, o.GetNamespace())
		}
	}
	return namespaces
}

func appendNew(list []any, value any) []any {
	if slices.ContainsFunc(list, func(known any) bool { return reflect.DeepEqual(known, value) }) {
		return list
	}
	return append(list, value)
}
