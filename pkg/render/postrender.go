package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// postRender takes upstream's objects to the release's.
func (r *renderer) postRender(p *pass) ([]Object, error) {
	if err := r.refuseDroppedFiles(p.files); err != nil {
		return nil, err
	}
	if err := r.refuseAddedObjects(p); err != nil {
		return nil, err
	}

	objects := slices.DeleteFunc(p.objects, isTest)
	for _, step := range []func([]Object) ([]Object, error){
		r.requireServices,
		r.leaveCRDsToBundle,
		r.refusePackaged,
		r.keepOldTrust,
		r.keepAddedKeys,
		func(objects []Object) ([]Object, error) { return r.finishWithOverlay(p, objects) },
		r.Settings.Images.rewrite,
	} {
		var err error
		objects, err = step(objects)
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// refuseDroppedFiles looks for the markers that templates get in place of dropped files. One matters only if it is written.
func (r *renderer) refuseDroppedFiles(files map[string]string) error {
	for _, dropped := range r.Settings.DroppedFiles {
		encoded := encode64(dropped.Marker)
		for _, text := range files {
			if strings.Contains(text, dropped.Marker) || strings.Contains(text, encoded) {
				return errors.New(dropped.Instead)
			}
		}
	}
	return nil
}

var testEvents = regexp.MustCompile(`^(test(-success|-failure)?[, ]*)+$`)

// isTest finds the hooks of "helm test", which nothing ever runs.
func isTest(o Object) bool { return testEvents.MatchString(o.Hook()) }

// requireServices checks that the Services exist which the bundle's CRDs name, whatever the resource is called.
func (r *renderer) requireServices(objects []Object) ([]Object, error) {
	for _, required := range r.Settings.Services {
		isMade := slices.ContainsFunc(objects, func(o Object) bool {
			return o.GetKind() == "Service" && cmp.Or(o.GetNamespace(), r.in.Release.Namespace)+"/"+o.GetName() == required.Name
		})
		if !isMade {
			return nil, errors.New(required.Refusal)
		}
	}
	return objects, nil
}

func (r *renderer) leaveCRDsToBundle(objects []Object) ([]Object, error) {
	if !r.Settings.RendersCRDs {
		return objects, nil
	}

	var rest []Object
	for _, o := range objects {
		switch {
		case o.GetKind() != "CustomResourceDefinition":
			rest = append(rest, o)
		case !slices.ContainsFunc(r.Settings.CRDs, func(c CRD) bool { return c.Name == o.GetName() }):
			return nil, fmt.Errorf("these values need the CRD %s, which the operator does not come with. "+
				"Add them to profiles in the config that builds the operator", o.GetName())
		}
	}
	return rest, nil
}

func withData(secret Object, data map[string]string) Object {
	fields := map[string]any{}
	for key, value := range data {
		fields[key] = value
	}

	content := maps.Clone(secret.Object)
	content["data"] = fields
	delete(content, "stringData")
	return secret.with(content)
}
