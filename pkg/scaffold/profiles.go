package scaffold

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
)

// search gathers changes that each show something new, into as few profiles as they fit in.
type search struct {
	*scaffolder
	lines []chart.SourceLine
	known coverage
	// tried is the set of changes that have been rendered.
	tried    map[string]bool
	profiles []*profile
}

// profile is the changes that can be made together, with the coverage points that only they have shown.
type profile struct {
	change branch.Change
	shows  coverage
}

func (s *scaffolder) findProfiles() error {
	if err := s.renderExample(); err != nil {
		return err
	}
	se := &search{scaffolder: s, lines: s.probe.Lines(), tried: map[string]bool{branch.Change{}.String(): true}}
	se.known = coverageOf(s.example, se.lines)

	if err := se.turnOnSubcharts(); err != nil {
		return err
	}
	se.followConditions()
	se.flipSwitches()

	se.store()
	return s.renderProfiles()
}

func (s *scaffolder) renderExample() (err error) {
	s.example, err = s.probe.Install(s.profileOf("", branch.Change{}))
	if err != nil {
		return err
	}
	if o := repeatedObject(s.example); o != nil {
		return fmt.Errorf("%s: the chart renders %s twice. Turn one off with --set, or take it out under adapt.edits in the config", charttree.FileOf(o.Template), o)
	}
	return nil
}

// turnOnSubcharts comes first, because the bundle must have their CRDs before a render may need them.
func (se *search) turnOnSubcharts() error {
	for _, part := range se.parts {
		change := se.switchesOf(part)
		if change.IsZero() {
			continue
		}

		se.cfg.Profiles = append(se.cfg.Profiles, se.profileOf("", change))
		crds, err := chart.CRDs(se.files, se.cfg)
		bringsCRDs := err == nil && len(crds) > len(se.crds)
		if !bringsCRDs {
			se.cfg.Profiles = se.cfg.Profiles[:len(se.cfg.Profiles)-1]
			se.try(change)
			continue
		}

		if err := se.adapt(); err != nil {
			return err
		}
		if !se.try(change) {
			se.profiles = append(se.profiles, &profile{change, coverage{}})
		}
	}
	return nil
}

func (se *search) switchesOf(part charttree.Part) branch.Change {
	current := se.valuesWith(branch.Change{})
	var change branch.Change
	for _, path := range part.Switches {
		if isOn, _ := current.Get(path); isOn == false {
			change = change.Plus(branch.Set(strings.Split(path, "."), true))
		}
	}
	return change
}

// followConditions tries the ways to each line that is not reached yet, and to what may add a right or an image.
func (se *search) followConditions() {
	current := se.valuesWith(branch.Change{})
	for _, block := range se.branches.Blocks {
		if !se.hasUnreached(block) && !se.mayAddCoverage(block) {
			continue
		}
		for _, way := range se.branches.WaysTo(block, current) {
			if se.try(way) && !se.hasUnreached(block) {
				break
			}
		}
	}
}

func (se *search) hasUnreached(block branch.Block) bool {
	return slices.ContainsFunc(se.lines, func(line chart.SourceLine) bool {
		isInside := line.Template == block.Template && block.FirstLine <= line.Line && line.Line <= block.LastLine
		return isInside && !se.known[linePoint(line.Template, line.Line)]
	})
}

var (
	imageArgument = regexp.MustCompile(`(?i)image[\w-]*[=:]|name: \w*image`)
	listItem      = regexp.MustCompile(`(?m)^\s*- `)
)

func (se *search) mayAddCoverage(block branch.Block) bool {
	source := se.files[charttree.FileOf(block.Template)]
	isRight := listItem.MatchString(block.Text) && bytes.Contains(source, []byte("verbs:"))
	return isRight || imageArgument.MatchString(block.Text)
}

// flipSwitches is for conditions that could not be followed. It tries the flags that their templates may read.
func (se *search) flipSwitches() {
	current := se.valuesWith(branch.Change{})
	for _, path := range pathsIn(current) {
		keys := strings.Split(path, ".")
		if isOn, _ := current.Get(path); isOn == false && branch.IsSwitch(keys[len(keys)-1]) && se.mayReachMore(keys) {
			se.try(branch.Set(keys, true))
		}
	}
}

func (se *search) mayReachMore(keys []string) bool {
	name := []byte(keys[max(0, len(keys)-2)])
	return slices.ContainsFunc(se.lines, func(line chart.SourceLine) bool {
		return !se.known[linePoint(line.Template, line.Line)] && bytes.Contains(se.files[charttree.FileOf(line.Template)], name)
	})
}

// try reports whether a change has shown something new, and so has become part of a profile.
func (se *search) try(change branch.Change) bool {
	if se.tried[change.String()] {
		return false
	}
	se.tried[change.String()] = true

	change, analysis, err := se.renderAround(change, func(branch.Change) bool { return true })
	if err != nil {
		return false
	}
	news := coverageOf(analysis, se.lines).without(se.known)
	if len(news) == 0 || !isSound(analysis, news, se.known) {
		return false
	}

	maps.Copy(se.known, news)
	if !slices.ContainsFunc(se.profiles, func(p *profile) bool { return se.join(p, change, news) }) {
		se.profiles = append(se.profiles, &profile{change, news})
	}
	return true
}

// join adds a change to a profile, if the two together still show all that each does alone.
func (se *search) join(p *profile, change branch.Change, news coverage) bool {
	if p.change.OldKubernetes != change.OldKubernetes {
		return false
	}
	both := p.change.Plus(change)
	analysis, err := se.probe.Install(se.profileOf("", both))
	if err != nil {
		return false
	}
	shown := coverageOf(analysis, se.lines)
	more := shown.without(se.known)
	if !shown.holdsAll(p.shows) || !shown.holdsAll(news) || !isSound(analysis, more, se.known) {
		return false
	}

	p.change = both
	maps.Copy(p.shows, news)
	maps.Copy(p.shows, more)
	maps.Copy(se.known, more)
	return true
}

func (se *search) store() {
	se.cfg.Profiles = nil
	for n, p := range se.profiles {
		name := "optional"
		if n > 0 {
			name = fmt.Sprint("alternative-", n)
		}
		se.cfg.Profiles = append(se.cfg.Profiles, se.profileOf(name, p.change))
	}
}

// renderProfiles gathers the objects of all profiles, with the CRDs that they bring.
func (s *scaffolder) renderProfiles() error {
	if err := s.adapt(); err != nil {
		return err
	}
	s.objects = s.example.Objects
	for _, profile := range s.cfg.Profiles {
		analysis, err := s.probe.Install(profile)
		if err != nil {
			return fmt.Errorf("rendering the profile %s: %w", profile.Name, err)
		}
		s.objects = slices.Concat(s.objects, analysis.Objects)
	}

	for _, c := range s.crds {
		s.cfg.Install.CRDs = append(s.cfg.Install.CRDs, c.Name)
	}
	return nil
}
