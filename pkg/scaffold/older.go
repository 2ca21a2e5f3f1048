package scaffold

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// coverOlder extends the newest version's config to the others, newest first. It returns the version that it fails for.
func (r run) coverOlder(ctx context.Context, newest *scaffolder) (version.Version, error) {
	// What an older version adds to the config may not suit those up to this index.
	lastExtended := 0
	next := newest
	for i := 1; i < len(r.wanted) && ctx.Err() == nil; i++ {
		s, err := r.open(ctx, r.wanted[i])
		if err != nil {
			return r.wanted[i], leaveOut(err, next.version)
		}
		extended, err := s.joinConfigOf(next)
		if err != nil {
			return s.version, leaveOut(err, next.version)
		}
		if extended {
			lastExtended = i
		}

		addRemovals(newest.cfg, s.rendered, next)
		for _, note := range s.notes {
			if !slices.ContainsFunc(newest.notes, func(known string) bool { return strings.HasSuffix(known, note) }) {
				newest.note("In %s: %s", s.version, note)
			}
		}
		next = s
	}

	for _, v := range r.wanted[:lastExtended] {
		s, err := r.open(ctx, v)
		if err == nil {
			s.cfg = newest.cfg
			err = s.validateAndWaive()
		}
		if err != nil {
			return v, fmt.Errorf("with what the older versions need: %w\nNarrow --versions", err)
		}
	}
	return version.Version{}, nil
}

// addRemovals lets the operator, from the next version on, delete each kind that the next version no longer renders.
func addRemovals(cfg *config.Config, rendered []chart.Object, next *scaffolder) {
	from, _ := version.ParseRange(">=" + next.version.String()) // it is made from a version
	for _, o := range rendered {
		stays := slices.ContainsFunc(next.rendered, func(later chart.Object) bool { return later.Resource() == o.Resource() })
		if stays || o.Hook != "" {
			continue
		}

		// The versions come newest first, so a later entry covers an earlier one.
		removal := config.Removal{Resource: o.Resource().String(), Versions: from}
		others := slices.DeleteFunc(cfg.Operator.Removes, func(r config.Removal) bool { return r.Resource == removal.Resource })
		cfg.Operator.Removes = append(others, removal)
	}
}

func leaveOut(err error, oldestGood version.Version) error {
	return fmt.Errorf("%w\nTo leave it out, give --versions '>=%s'", err, oldestGood)
}

// joinConfigOf takes the next version's config, and analyzes the version only if that does not do for it as it is.
func (s *scaffolder) joinConfigOf(next *scaffolder) (extended bool, err error) {
	own, cfg := s.cfg, next.cfg

	s.cfg = cfg
	waivers, err := s.validate()
	missesLines := slices.ContainsFunc(waivers, func(w config.Waiver) bool { return w.Rule == "profiles-complete" })
	if err == nil && !missesLines {
		cfg.Waivers = append(cfg.Waivers, waivers...)
		return false, nil
	}

	// All versions share the operator's API.
	own.API = cfg.API
	own.API.Fields = slices.Clone(cfg.API.Fields)
	s.cfg = own
	if err := s.analyze(); err != nil {
		return false, err
	}
	extend(cfg, own, s.version, next.version)
	// A value can be listed only if every version that has it runs its image, or keeps it to the CRDs.
	cfg.Images.Paths = s.confirmed(cfg.Images.Paths, own.Images.Paths)
	cfg.CRDs.ShapedBy = s.confirmed(cfg.CRDs.ShapedBy, own.CRDs.ShapedBy)

	s.cfg = cfg
	return true, s.validateAndWaive()
}

// confirmed returns the paths without those of values that this version has, and that were not found in it.
func (s *scaffolder) confirmed(paths, found []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		_, hasValue := s.defaults.Get(path)
		return hasValue && !slices.Contains(found, path)
	})
}

// extend adds to cfg what was found for the older version v. Profiles and drops hold for a range of versions, which
// is cut before next. All else holds for every version.
func extend(cfg, older *config.Config, v, next version.Version) {
	before, _ := version.ParseRange("<" + next.String()) // it is made from a version

	for i := range cfg.Profiles {
		startAt(&cfg.Profiles[i].Versions, v, next)
	}
	for _, profile := range older.Profiles {
		profile.Name += "-before-" + next.String()
		profile.Versions = before
		cfg.Profiles = append(cfg.Profiles, profile)
	}

	for i := range cfg.Adapt.Drop {
		startAt(&cfg.Adapt.Drop[i].Versions, v, next)
	}
	for _, drop := range older.Adapt.Drop {
		drop.Versions = before
		cfg.Adapt.Drop = append(cfg.Adapt.Drop, drop)
	}

	if first, row := &cfg.Kubernetes[0], older.Kubernetes[0]; *first != row && v.Line() != next.Line() {
		first.From = next.Line()
		cfg.Kubernetes = slices.Insert(cfg.Kubernetes, 0, row)
	}

	cfg.API.Example, cfg.API.Fields = older.API.Example, older.API.Fields
	cfg.CRDs.Switch = cmp.Or(cfg.CRDs.Switch, older.CRDs.Switch)
	cfg.CRDs.Values = older.CRDs.Values.Merged(cfg.CRDs.Values)
	cfg.Adapt.Hooks = union(cfg.Adapt.Hooks, older.Adapt.Hooks)
	cfg.Operator.BindableRoles = union(cfg.Operator.BindableRoles, older.Operator.BindableRoles)
	cfg.Install.CRDs = union(cfg.Install.CRDs, older.Install.CRDs)
	cfg.Install.DeleteHook = cmp.Or(cfg.Install.DeleteHook, older.Install.DeleteHook)
}

// startAt makes a range that reaches down to v start at next.
func startAt(versions *version.Range, v, next version.Version) {
	if versions.Spans(v) {
		*versions, _ = version.ParseRange(strings.TrimSpace(">=" + next.String() + " " + versions.String())) // both parts are valid
	}
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
