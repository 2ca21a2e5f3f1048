// Package scaffold works out the config with which a chart that nobody has looked at can be released.
//
// It guesses from the chart's text, and keeps only what a render confirms. In the end it makes the bundle and runs
// every rule, as a release would, so that the config needs no edit.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/scaffold/reach"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Request names a chart, and the project that is to release it.
type Request struct {
	Chart, Repo string
	// Versions are those to release, of which the newest is studied. With none, it is the newest and all after it.
	Versions version.Range
	// Registry is the config's. With none, it gets a placeholder.
	Registry string
	// Example is the spec of the example resource, for a chart that needs values.
	Example    config.Values
	ProjectDir string
	Transport  http.RoundTripper
}

// Result is a config, with what was found on the way.
type Result struct {
	Config  *config.Config
	Version version.Version
	// Files are the config and its icon, named from the project's config folder.
	Files fileset.Set
	// Found sums up what the chart has. Notes are what could not be reached or decided, and what that costs.
	Found, Notes []string
	// Refusal says why the chart cannot be released with this config, which is then only a draft.
	Refusal error
}

// study is one chart, and the config as far as it is known.
type study struct {
	ctx     context.Context
	version version.Version
	// files are upstream's, unpacked.
	files    fileset.Set
	parts    []charttree.Part
	defaults config.Values
	// conditions is of the templates that stay in the operator's chart.
	conditions *reach.Map

	cfg  *config.Config
	crds []crd.CRD
	// probe renders the chart under the config so far.
	probe *chart.Probe
	// example is the example's first render, and objects those of every profile.
	example *chart.Analysis
	objects []chart.Object
	notes   []string
}

// Chart studies a chart. It writes nothing to the project.
func Chart(ctx context.Context, request Request) (result *Result, err error) {
	scratch, err := os.MkdirTemp("", "agones-olm-study-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	fetched, err := fetch(ctx, request, scratch)
	if err != nil {
		return nil, err
	}
	// A template may loop for ever, and nothing can stop it.
	return stage.Await(ctx, func() (*Result, error) {
		s, err := newStudy(ctx, request, fetched)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", request.Chart, fetched.version, err)
		}
		return s.run(scratch)
	})
}

func newStudy(ctx context.Context, request Request, fetched fetched) (*study, error) {
	files, err := charttree.Unpack(fetched.files)
	if err != nil {
		return nil, err
	}
	parts, err := charttree.Parts(files)
	if err != nil {
		return nil, err
	}
	defaults, err := charttree.Defaults(files, parts)
	if err != nil {
		return nil, err
	}

	staying := maps.Clone(files)
	for _, file := range chart.CRDTemplates(files) {
		delete(staying, file)
	}
	conditions, err := reach.New(staying, parts)
	if err != nil {
		return nil, err
	}

	s := &study{ctx: ctx, version: fetched.version, files: files, parts: parts, defaults: defaults, conditions: conditions, notes: fetched.notes}
	s.cfg = firstConfig(request, fetched, parts[0].Metadata)
	return s, nil
}

func (s *study) run(scratch string) (*Result, error) {
	result := &Result{Config: s.cfg, Version: s.version}
	for _, step := range []func() error{
		s.findHazards, s.findExample, s.findCRDs, s.followConversion, s.findProfiles,
		s.findHooks, s.findRoles, s.findImages, s.chooseNames,
		func() error { return s.verify(scratch) },
	} {
		if err := step(); err != nil {
			result.Refusal = err
			break
		}
	}

	var err error
	result.Files, err = configFiles(s.cfg, s.version)
	result.Found, result.Notes = s.summary(), s.notes
	return result, errors.Join(err, s.ctx.Err())
}

func (s *study) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// adapt makes the probe and the CRDs follow the config.
func (s *study) adapt() error {
	adapted, crds, err := chart.Split(s.files, s.version, s.cfg)
	if err != nil {
		return err
	}
	s.crds = crds
	s.probe, err = chart.NewProbe(adapted, s.version, s.cfg)
	return err
}
