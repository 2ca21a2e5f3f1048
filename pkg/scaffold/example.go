package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
)

// dropPackagedKeys lists the files that must reach no image.
func (s *scaffolder) dropPackagedKeys() error {
	for _, file := range chart.PackagedKeys(s.files) {
		if _, inPart := charttree.Split(file); charttree.IsTemplate(file) || inPart == "values.yaml" {
			continue // the chart needs it, so it is refused
		}
		s.cfg.Adapt.Drop = append(s.cfg.Adapt.Drop, config.Drop{Path: file})
		s.note("%s holds a private key that anyone can read, and is dropped. Values that would use it are refused.", file)
	}
	return nil
}

// refuseUnknownValues keeps out of the example what the operator would refuse.
func (s *scaffolder) refuseUnknownValues() error {
	if len(s.cfg.API.Example) == 0 {
		return nil
	}
	upstream, err := render.Load(s.files)
	if err != nil {
		return err
	}

	var errs []error
	for _, unknown := range upstream.UnknownValues(s.cfg.API.Example) {
		errs = append(errs, errors.New(unknown.String()))
	}
	return errors.Join(errs...)
}

// findExample gives the example the values without which the chart refuses to render.
func (s *scaffolder) findExample() error {
	// The search for CRDs needs values that render, so it has to wait.
	early := *s.cfg
	early.CRDs.Anywhere = false
	withoutCRDs := maps.Clone(s.files)
	maps.DeleteFunc(withoutCRDs, func(file string, _ []byte) bool {
		_, inPart := charttree.Split(file)
		return strings.HasPrefix(inPart, "crds/")
	})
	for _, file := range chart.CRDTemplates(s.files) {
		withoutCRDs[file] = nil
	}
	adapted, err := chart.Adapt(withoutCRDs, s.version, &early)
	if err != nil {
		return err
	}
	s.probe, err = chart.NewProbe(adapted, s.version, &early)
	if err != nil {
		return err
	}

	// Nothing is turned off to get round a refusal: that would be another installation than the chart's usual one.
	needed, _, err := s.renderAround(branch.Change{}, onlyFills)
	if err != nil {
		return fmt.Errorf("the chart does not render with its default values. Give those that it needs with --values or --set:\n%w", err)
	}
	if !needed.IsZero() {
		s.notePlaceholders(needed.Values)
	}
	s.cfg.API.Example = s.cfg.API.Example.Merged(needed.Values)
	return nil
}

// typeExample types the example's keys in the resource's schema. One whose type is in doubt takes any value.
func (s *scaffolder) typeExample() error {
	for _, key := range slices.Sorted(maps.Keys(s.cfg.API.Example)) {
		kind := fieldType(s.cfg.API.Example[key])
		usual := s.defaults[key]
		differsFromDefault := usual != nil && fieldType(usual) != kind
		inDoubt := kind == "" || strings.Contains(key, ".") || differsFromDefault
		isTyped := slices.ContainsFunc(s.cfg.API.Fields, func(f config.Field) bool { return f.Path == key })
		if !inDoubt && !isTyped {
			field := config.Field{Path: key, Type: kind, Title: key, Description: "The chart's value " + key + "."}
			s.cfg.API.Fields = append(s.cfg.API.Fields, field)
		}
	}
	return nil
}

func (s *scaffolder) notePlaceholders(values config.Values) {
	s.note("The chart needs %s, so api.example has placeholders. Put real values there.", strings.Join(pathsIn(values), ", "))
}

func onlyFills(c branch.Change) bool {
	for _, path := range pathsIn(c.Values) {
		if value, _ := c.Values.Get(path); value == false || value == "" || value == nil {
			return false
		}
	}
	return len(c.APIVersions) == 0 && !c.OldKubernetes
}

// renderAround renders the example with a change. Where the chart refuses it, it adds what that line asks for.
// It returns the whole change, or the first refusal.
func (s *scaffolder) renderAround(change branch.Change, isAllowed func(branch.Change) bool) (branch.Change, *chart.Analysis, error) {
	const mostRenders = 12

	var firstErr error
	queue := []branch.Change{change}
	for range mostRenders {
		if len(queue) == 0 || s.ctx.Err() != nil {
			break
		}
		next := queue[0]
		queue = queue[1:]

		analysis, err := s.probe.Install(s.profileOf("", next))
		if err == nil {
			return next, analysis, nil
		}
		firstErr = cmp.Or(firstErr, err)
		queue = append(s.remedies(next, err, isAllowed), queue...)
	}
	return branch.Change{}, nil, cmp.Or(firstErr, s.ctx.Err())
}

func (s *scaffolder) remedies(tried branch.Change, err error, isAllowed func(branch.Change) bool) []branch.Change {
	refusal, isLocated := errors.AsType[chart.TemplateError](err)
	if !isLocated {
		return nil
	}

	var changes []branch.Change
	for _, way := range s.branches.WaysAround(refusal.Template, refusal.Line, s.valuesWith(tried)) {
		// What has been tried stays, so a way that would undo it adds nothing.
		if more := way.Plus(tried); isAllowed(way) && more.String() != tried.String() {
			changes = append(changes, more)
		}
	}
	return changes
}

// valuesWith returns all the values that a render of the example with a change has.
func (s *scaffolder) valuesWith(change branch.Change) config.Values {
	return s.defaults.Merged(s.cfg.CRDs.Values).Merged(s.cfg.API.Example).Merged(change.Values)
}

func (s *scaffolder) profileOf(name string, change branch.Change) config.Profile {
	return config.Profile{
		Name: name, Guessed: true, Values: s.cfg.API.Example.Merged(change.Values),
		APIVersions: change.APIVersions, OldKubernetes: change.OldKubernetes,
	}
}

// fieldType gives nothing for a value that the resource's schema has no type for.
func fieldType(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "object"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int, int64:
		return "integer"
	case float64:
		if value == float64(int64(value)) {
			return "integer"
		}
	case []any:
		if len(value) > 0 && !slices.ContainsFunc(value, func(item any) bool { return fieldType(item) != "string" }) {
			return "strings"
		}
	}
	return ""
}

// pathsIn returns the dotted path of every value that is not a mapping with keys, in order.
// Keys that have a dot themselves, as those of labels do, have no such path.
func pathsIn(values map[string]any) []string {
	var paths []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, _ := values[key].(map[string]any)
		switch {
		case strings.Contains(key, "."):
		case len(inner) == 0:
			paths = append(paths, key)
		default:
			for _, rest := range pathsIn(inner) {
				paths = append(paths, key+"."+rest)
			}
		}
	}
	return paths
}
