package controller

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/apply"
)

// ObjectChange is what would become of one object.
type ObjectChange struct {
	apply.Ref
	// Before and After are YAML, with all that is secret hidden. One is empty for an object that comes or goes.
	Before, After string
	// Restarts says that it is a workload whose pods would be replaced.
	Restarts bool
	// TouchesCertificates says that it would show or trust others than it does.
	TouchesCertificates bool
	// IsUnmarked says that the operator takes it over only once it has the marks of the Helm release.
	IsUnmarked bool
}

// changesOf compares with the trial before, or else with the cluster.
func (p *preview) changesOf(i *installation, planned []apply.Change, removed []*apply.Object) []ObjectChange {
	var changes []ObjectChange
	add := func(ref apply.Ref, live, after *apply.Object) {
		before, wasTried := p.results[ref]
		if !wasTried {
			before = live
		}
		p.results[ref] = after

		change := p.compare(before, after)
		change.Ref = ref
		if before != nil {
			_, isMarked := apply.ReleaseOf(before)
			change.IsUnmarked = !isMarked
		}
		if change.Before != change.After || change.IsUnmarked {
			changes = append(changes, change)
		}
	}

	for _, change := range planned {
		if !i.isStateSecret(change.Desired) {
			add(apply.RefOf(change.Desired), change.Live, change.Result())
		}
	}
	for _, live := range removed {
		add(apply.RefOf(live), live, nil)
	}
	return changes
}

func (p *preview) compare(before, after *apply.Object) ObjectChange {
	change := ObjectChange{Before: p.show(before, nil), After: p.show(after, before)}
	if before != nil && after != nil {
		templateOf := func(o *apply.Object) any {
			template, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "template")
			return template
		}
		change.Restarts = apply.IsWorkload(after) && !reflect.DeepEqual(templateOf(before), templateOf(after))
		change.TouchesCertificates = !apply.SameCertificates(before, after)
	}
	return change
}

// show leaves out what the server and the operator write for themselves.
func (p *preview) show(o, earlier *apply.Object) string {
	if o == nil {
		return ""
	}
	shown := apply.WithoutMarks(o)
	delete(shown.Object, "status")
	for _, field := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"} {
		unstructured.RemoveNestedField(shown.Object, "metadata", field)
	}

	if o.GroupVersionKind() == apply.Secret {
		var was map[string]any
		if earlier != nil {
			was, _ = earlier.Object["data"].(map[string]any)
		}
		data, _ := shown.Object["data"].(map[string]any)
		for key, value := range data {
			data[key] = hidden
			if was[key] != nil && was[key] != value {
				data[key] = "(hidden, and changed)"
			}
		}
	}

	// YAML may fold a text, so the mask comes first.
	text, _ := yaml.Marshal(p.mask.hideAll(shown.Object)) // it was read from JSON
	return caBundle.ReplaceAllStringFunc(string(text), func(line string) string {
		return fmt.Sprintf("caBundle: (digest %.6x)", sha256.Sum256([]byte(line)))
	})
}

// caBundle would fill the screen, and says nothing to a reader.
var caBundle = regexp.MustCompile(`caBundle: [A-Za-z0-9+/=]{100,}`)
