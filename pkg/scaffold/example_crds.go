package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
)

// A chart may render objects of its own CRDs, and leave a field empty that the CRD requires. Helm renders that without
// complaint, and only the API server refuses it.

// misfit is one reason for which the API server would refuse a rendered object.
type misfit struct {
	object chart.Object
	*field.Error
}

// fitExampleToCRDs gives placeholders to the empty values that are named as the refused fields are.
func (s *scaffolder) fitExampleToCRDs() error {
	var filled config.Values
	misfits, err := s.misfits(filled)
	for err == nil && len(misfits) > 0 {
		more, fewer := s.fillOne(filled, misfits)
		if more == nil {
			return errorOfMisfits(misfits)
		}
		filled, misfits = more, fewer
	}

	if len(filled) > 0 {
		s.notePlaceholders(filled)
		s.cfg.API.Example = s.cfg.API.Example.Merged(filled)
	}
	return err
}

// fillOne returns filled with one more placeholder, and the misfits that are left. It returns nil if none helps.
func (s *scaffolder) fillOne(filled config.Values, misfits []misfit) (config.Values, []misfit) {
	const mostRenders = 24

	current := s.valuesWith(branch.Change{Values: filled})
	var fills []map[string]any
	for _, m := range misfits {
		fills = append(fills, fillsOf(current, m.Field[strings.LastIndex(m.Field, ".")+1:])...)
	}

	for _, fill := range fills[:min(len(fills), mostRenders)] {
		more := filled.Merged(fill)
		if left, err := s.misfits(more); err == nil && len(left) < len(misfits) {
			return more, left
		}
	}
	return nil, nil
}

// fillsOf returns a change for each empty value of that name. A list cannot be merged, so a change holds it whole.
func fillsOf(values map[string]any, name string) []map[string]any {
	var fills []map[string]any
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch value := values[key].(type) {
		case map[string]any:
			for _, inner := range fillsOf(value, name) {
				fills = append(fills, map[string]any{key: inner})
			}
		case []any:
			for i, item := range value {
				fields, _ := item.(map[string]any)
				for _, inner := range fillsOf(fields, name) {
					list := slices.Clone(value)
					list[i] = map[string]any(config.Values(fields).Merged(inner))
					fills = append(fills, map[string]any{key: list})
				}
			}
		default:
			if isEmpty := value == nil || value == ""; isEmpty && key == name {
				fills = append(fills, map[string]any{key: branch.Placeholder})
			}
		}
	}
	return fills
}

func (s *scaffolder) checkExampleFitsCRDs() error {
	if err := s.adapt(); err != nil {
		return err
	}
	misfits, err := s.misfits(nil)
	if err != nil || len(misfits) == 0 {
		return err
	}
	return errorOfMisfits(misfits)
}

func errorOfMisfits(misfits []misfit) error {
	var errs []error
	for _, m := range misfits {
		errs = append(errs, fmt.Errorf("%s: its own CRD refuses %s: %s: %s", charttree.FileOf(m.object.Template), m.object, m.Field, apiserver.Reason(m.Error)))
	}
	return fmt.Errorf("%w\nGive the values that it needs with --values or --set", errors.Join(errs...))
}

// misfits renders the example with more values, and has the API server's code judge each object of the chart's CRDs.
func (s *scaffolder) misfits(more config.Values) ([]misfit, error) {
	documents, err := s.probe.Documents(s.profileOf("", branch.Change{Values: more}))
	if err != nil {
		return nil, err
	}

	var found []misfit
	for _, d := range documents {
		i := slices.IndexFunc(s.crds, func(c crd.CRD) bool { return c.Group == d.GVK.Group && c.Kind == d.GVK.Kind })
		if i < 0 {
			continue
		}
		refusals, err := refusalsOf(s.crds[i], d)
		if err != nil {
			return nil, fmt.Errorf("checking %s against its CRD: %w", d.Object, err)
		}
		for _, refusal := range refusals {
			found = append(found, misfit{d.Object, refusal})
		}
	}
	return found, nil
}

func refusalsOf(c crd.CRD, d chart.Document) (field.ErrorList, error) {
	if !slices.Contains(c.Served, d.GVK.Version) {
		return field.ErrorList{field.NotSupported(field.NewPath("apiVersion"), d.GVK.Version, c.Served)}, nil
	}
	written, err := crd.Definition(c)
	if err != nil {
		return nil, err
	}
	var definition apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(written, &definition, nil); err != nil {
		return nil, err
	}
	validation, err := apiextensions.GetSchemaForVersion(&definition, d.GVK.Version)
	if err != nil || validation == nil || validation.OpenAPIV3Schema == nil {
		return nil, err
	}

	var object map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(d.JSON, &object); err != nil {
		return nil, err
	}
	const discardStatus = true
	_, refusals := apiserver.CustomResource(object, validation.OpenAPIV3Schema, discardStatus)
	return refusals, nil
}
