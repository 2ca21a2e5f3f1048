package render

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// refreshValues makes anew, for a new revision, the values that a chart draws only to get something new: the annotation
// that rolls its pods, the name of its Job, today's date. Every other generated value is kept for good.
//
// Templates hash and recode what they draw, so the way to tell where a value goes is to render with another one.
func (r *renderer) refreshValues(current *pass) (*pass, error) {
	inSecrets := secretTexts(current.objects)
	for _, key := range slices.Sorted(maps.Keys(current.generated)) {
		made := current.generated[key]
		kind := generators[made.function]
		_, wasKept := r.in.State[key]
		mayBeRefreshed := kind == clock || kind == random && !inSecrets[r.state[key]]
		if !wasKept || !mayBeRefreshed {
			continue
		}

		fresh, err := r.generate(made)
		if err != nil {
			return nil, err
		}
		trial := maps.Clone(r.state)
		trial[key] = fresh
		next, err := r.runTrial(trial)
		if err != nil {
			return nil, err
		}

		if changes := differences(current.objects, next.objects); len(changes) > 0 && areHarmless(changes, kind) {
			maps.Copy(r.state, trial)
			current = next
		}
	}
	return current, nil
}

func (r *renderer) runTrial(state State) (*pass, error) {
	defer r.beginTrial()()
	return r.runPass(state)
}

// beginTrial has passes leave no trace in the certificates, whose arguments may hold the value on trial, until end is called.
func (r *renderer) beginTrial() (end func()) {
	own := r.certificates
	trial := *own
	trial.held, trial.inUse, trial.issued = maps.Clone(own.held), maps.Clone(own.inUse), maps.Clone(own.issued)
	trial.mustSign, trial.checksums = maps.Clone(own.mustSign), map[string]string{}
	r.certificates = &trial
	return func() { r.certificates = own }
}

// secretTexts is the set of the values in Secrets. Most passwords are among them as they were drawn, and need no trial.
func secretTexts(objects []Object) map[string]bool {
	texts := map[string]bool{}
	for _, o := range objects {
		if o.GetKind() == "Secret" {
			for _, value := range secretData(o.Object) {
				texts[decode64(value)] = true
			}
		}
	}
	return texts
}

// difference is one field that two renders fill differently.
type difference struct {
	kind   string
	path   []string
	before any
}

// differences has one with no path if the renders do not have the same templates and kinds.
func differences(before, after []Object) []difference {
	sameShape := slices.EqualFunc(before, after, func(a, b Object) bool { return a.Template == b.Template && a.GetKind() == b.GetKind() })
	if !sameShape {
		return []difference{{}}
	}

	var found []difference
	for i := range before {
		compare(before[i].Object, after[i].Object, nil, func(path []string, value any) {
			found = append(found, difference{kind: before[i].GetKind(), path: slices.Clone(path), before: value})
		})
	}
	return found
}

// compare calls differs for the innermost values that differ. A path has no step for the item of a list.
func compare(before, after any, path []string, differs func(path []string, before any)) {
	beforeDict, afterDict := asDict(before), asDict(after)
	beforeList, _ := before.([]any)
	afterList, _ := after.([]any)

	switch {
	case reflect.DeepEqual(before, after):
	case len(beforeDict) > 0 && slices.Equal(sortedKeys(beforeDict), sortedKeys(afterDict)):
		for key := range beforeDict {
			compare(beforeDict[key], afterDict[key], append(path, key), differs)
		}
	case len(beforeList) > 0 && len(beforeList) == len(afterList):
		for i := range beforeList {
			compare(beforeList[i], afterList[i], path, differs)
		}
	default:
		differs(path, before)
	}
}

// holdsData are the kinds whose objects lose something when they are made anew under another name.
var holdsData = []string{"Secret", "PersistentVolumeClaim", "PersistentVolume", "StatefulSet", "Namespace"}

// areHarmless reports whether nothing could depend on a value that makes these differences and no others.
func areHarmless(changes []difference, kind generatorKind) bool {
	var oldNames []any
	for _, d := range changes {
		if d.isName() {
			oldNames = append(oldNames, d.before)
		}
	}

	return !slices.ContainsFunc(changes, func(d difference) bool {
		_, isText := d.before.(string)
		switch {
		case d.path == nil:
			return true
		case d.isName():
			return slices.Contains(holdsData, d.kind)
		case slices.Contains(d.path, "selector") || slices.Contains(d.path, "volumeClaimTemplates"):
			return true // these cannot change on a live object
		case d.isAnnotationOrLabel():
			return false
		case d.kind == "Secret":
			return true
		}
		namesRenamedObject := isText && slices.Contains(oldNames, d.before)
		return kind != clock && !namesRenamedObject
	})
}

func (d difference) isName() bool { return slices.Equal(d.path, []string{"metadata", "name"}) }

func (d difference) isAnnotationOrLabel() bool {
	path := "/" + strings.Join(d.path, "/") + "/"
	return strings.Contains(path, "/metadata/annotations/") || strings.Contains(path, "/metadata/labels/")
}
