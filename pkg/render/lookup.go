package render

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Query is one call of the template function "lookup". Without a name, it asks for a list.
type Query struct{ APIVersion, Kind, Namespace, Name string }

// Lookuper is a cluster, or what stands in for one.
type Lookuper interface {
	// Lookup gives nil for what does not exist.
	Lookup(context.Context, Query) (map[string]any, error)
}

type lookupFunc = func(apiVersion, kind, namespace, name string) (map[string]any, error)

// lookups answers a render's queries.
//
// Under Helm, a chart that looks up one of its own objects sees it as it was before the upgrade, and renders no more
// until the next. So that answer is kept in the State until the next revision, or the release would upgrade itself.
type lookups struct {
	cluster Lookuper
	state   State
	// live has each answer of the cluster, so that all passes see the same.
	live map[Query]map[string]any
	// asked has what upstream's templates were told of single objects in the current pass, as JSON.
	asked            map[Query]string
	isUsedByUpstream bool
}

func newLookups(cluster Lookuper, state State) *lookups {
	return &lookups{cluster: cluster, state: state, live: map[Query]map[string]any{}, asked: map[Query]string{}}
}

// get gives an empty map for what does not exist. The caller may change the answer.
func (l *lookups) get(ctx context.Context, q Query) (map[string]any, error) {
	found, isKnown := l.live[q]
	if !isKnown {
		var err error
		found, err = l.cluster.Lookup(ctx, q)
		if err != nil {
			return nil, err
		}
		l.live[q] = found
	}
	return copyValue(found, nil).(map[string]any), nil
}

// asNow is the overlay's lookup.
func (l *lookups) asNow(ctx context.Context) lookupFunc {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		return l.get(ctx, Query{apiVersion, kind, namespace, name})
	}
}

// asAtRevision is upstream's lookup.
func (l *lookups) asAtRevision(ctx context.Context) lookupFunc {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		l.isUsedByUpstream = true
		q := Query{apiVersion, kind, namespace, name}
		if name == "" {
			return l.get(ctx, q)
		}

		text, isKept := l.state[q.key()]
		if !isKept {
			found, err := l.get(ctx, q)
			if err != nil {
				return nil, err
			}
			text = snapshot(found)
		}
		l.asked[q] = text

		answer := map[string]any{}
		return answer, utiljson.Unmarshal([]byte(text), &answer)
	}
}

func (q Query) key() string { return lookupPrefix + digestOf(q)[:10] }

// snapshot leaves out the records of who wrote what, which are larger than the object.
func snapshot(found map[string]any) string {
	unstructured.RemoveNestedField(found, "metadata", "managedFields")
	unstructured.RemoveNestedField(found, "metadata", "annotations", AppliedAnnotation)
	return asJSON(found)
}

// endPass keeps the answers about the objects that the pass has rendered. It reports whether those still hold: an answer
// is given up when somebody has edited the data of a Secret or ConfigMap, since the chart may mean to take that over.
func (l *lookups) endPass(ctx context.Context, objects []Object, namespace string) (hold bool, err error) {
	// The State must fit into a Secret.
	const largestAnswer = 64 << 10

	maps.DeleteFunc(l.state, func(key, _ string) bool { return strings.HasPrefix(key, lookupPrefix) })
	hold = true
	for q, answer := range l.asked {
		own := slices.IndexFunc(objects, func(o Object) bool { return q.finds(o, namespace) })
		if own < 0 {
			continue
		}

		live, err := l.get(ctx, q)
		if err != nil {
			return false, err
		}
		if len(live) > 0 && !hasDataOf(live, objects[own]) {
			hold = hold && snapshot(live) == answer
			answer = snapshot(live)
		}
		if len(answer) <= largestAnswer {
			l.state[q.key()] = answer
		}
	}
	clear(l.asked)
	return hold, nil
}

// finds reports whether the query is for o. An object that names no namespace is in the release's, or in none.
func (q Query) finds(o Object, releaseNamespace string) bool {
	sameNamespace := q.Namespace == o.GetNamespace() || q.Namespace == cmp.Or(o.GetNamespace(), releaseNamespace)
	return sameNamespace && q.Kind == o.GetKind() && q.Name == o.GetName() && q.APIVersion == o.GetAPIVersion()
}

func hasDataOf(live map[string]any, rendered Object) bool {
	held := secretData(live)
	for key, value := range secretData(rendered.Object) {
		if held[key] != value {
			return false
		}
	}
	return true
}
