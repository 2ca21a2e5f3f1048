package scaffold

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
)

var aboutCRDs = regexp.MustCompile(`(?i)crd|customresource`)

// findCRDs finds the value that turns the CRDs on, and those that only shape them.
func (s *scaffolder) findCRDs() error {
	everything, err := branch.Analyze(s.files, s.parts)
	if err != nil {
		return err
	}
	var shaping []string
	for _, file := range chart.CRDTemplates(s.files) {
		shaping = append(shaping, everything.Read(charttree.NameOf(file))...)
	}
	slices.Sort(shaping)
	shaping = slices.Compact(shaping)

	if err := s.findSwitch(shaping); err != nil {
		return err
	}
	for _, path := range shaping {
		value, hasDefault := s.defaults.Get(path)
		_, isFlag := value.(bool)
		switch {
		case !hasDefault || path == s.cfg.CRDs.Switch:
		case !s.isReadByRelease(path):
			s.cfg.CRDs.ShapedBy = append(s.cfg.CRDs.ShapedBy, path)
		case isFlag && !aboutCRDs.MatchString(path):
			s.note("%s shapes the CRDs too, which a resource cannot change. To use it, set it under crds.values.", path)
		}
	}
	return s.adapt()
}

// findSwitch takes the flag that decides the most CRDs. One that decides other objects too must stay the user's.
func (s *scaffolder) findSwitch(shaping []string) error {
	usual, err := s.countCRDs(nil)
	if err != nil {
		return err
	}

	best, widest := "", 0
	for _, path := range s.crdFlags(shaping) {
		isOn, _ := s.valuesWith(branch.Change{}).Get(path)
		flipped, err := s.countCRDs(config.Values{}.With(path, isOn != true))
		gain := flipped - usual
		if isOn == true {
			gain = -gain
		}
		if err == nil && gain > widest {
			best, widest = path, gain
		}
	}

	switch {
	case best == "":
	case s.onlyDecidesCRDs(best):
		s.cfg.CRDs.Switch = best
	default:
		if isOn, _ := s.defaults.Get(best); isOn != true {
			s.cfg.CRDs.Values = config.Values{}.With(best, true)
		}
	}
	return nil
}

// crdFlags leaves out the switches of subcharts. Each flag costs a render of every CRD, so it takes only a few.
func (s *scaffolder) crdFlags(shaping []string) []string {
	const most = 6
	flags := slices.DeleteFunc(pathsIn(s.defaults), func(path string) bool {
		value, _ := s.defaults.Get(path)
		_, isFlag := value.(bool)
		isLikely := aboutCRDs.MatchString(path) || slices.Contains(shaping, path)
		isSubchart := slices.ContainsFunc(s.parts, func(p charttree.Part) bool { return slices.Contains(p.Switches, path) })
		return !isFlag || !isLikely || isSubchart
	})
	slices.SortStableFunc(flags, func(a, b string) int { return unlikeliness(a) - unlikeliness(b) })
	return flags[:min(len(flags), most)]
}

var usualSwitch = regexp.MustCompile(`(?i)(crds?\.(enabled?|install|create)|(install|create|enable)crds?)$`)

func unlikeliness(path string) int {
	const unusual = 100
	if usualSwitch.MatchString(path) {
		return strings.Count(path, ".") / 2
	}
	return unusual
}

func (s *scaffolder) countCRDs(values config.Values) (int, error) {
	trial := *s.cfg
	trial.API.Example = trial.API.Example.Merged(values)
	crds, err := chart.CRDs(s.files, &trial)
	return len(crds), err
}

// onlyDecidesCRDs reports whether the chart renders the same other objects with a flag on and off.
func (s *scaffolder) onlyDecidesCRDs(path string) bool {
	objectsWith := func(isOn bool) []string {
		analysis, err := s.probe.Install(s.profileOf("", branch.Set(strings.Split(path, "."), isOn)))
		if err != nil {
			return nil
		}
		others := slices.DeleteFunc(analysis.Objects, func(o chart.Object) bool { return o.GVK.Kind == "CustomResourceDefinition" })
		var names []string
		for _, o := range others {
			names = append(names, o.String())
		}
		return append(names, slices.Sorted(maps.Keys(coverageOf(&chart.Analysis{Objects: others}, nil)))...)
	}
	return slices.Equal(objectsWith(true), objectsWith(false))
}

// isReadByRelease reports whether a template that stays reads a value, or one above or below it.
func (s *scaffolder) isReadByRelease(path string) bool {
	for _, file := range charttree.Templates(s.files) {
		for _, read := range s.branches.Read(charttree.NameOf(file)) {
			if strings.HasPrefix(read+".", path+".") || strings.HasPrefix(path+".", read+".") {
				return true
			}
		}
	}
	return false
}

func (s *scaffolder) convertingCRD() *crd.CRD {
	for _, c := range s.crds {
		if _, name := c.ConversionService(); name != "" {
			return &c
		}
	}
	return nil
}

// followConversion takes the namespace that a CRD's conversion webhook is in, which the chart may have written out.
func (s *scaffolder) followConversion() error {
	c := s.convertingCRD()
	if c == nil {
		return nil
	}
	namespace, service := c.ConversionService()
	s.note("The CRDs name the Service %s/%s, so the resource must be %s/%s. The operator refuses another.",
		namespace, service, namespace, s.cfg.Chart.Name)

	if namespace == s.cfg.API.Namespace {
		return nil
	}
	s.cfg.API.Namespace = namespace
	return s.adapt()
}
