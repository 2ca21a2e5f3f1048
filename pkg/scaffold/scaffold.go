// Package scaffold works out the config with which a chart that nobody has looked at can be released.
//
// It guesses from the chart's text, and keeps only what a render confirms. In the end it makes the bundle and runs
// every rule, as a release would, so that the config needs no edit. Package branch proposes the values that turn on
// a chart's optional objects.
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
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/scaffold/branch"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Request names a chart, and the project that is to release it.
type Request struct {
	Chart, Repo string
	// Versions are those to release, and each is checked. With none, it is the newest and all after it.
	Versions version.Range
	// Registry is the config's, and may be empty.
	Registry string
	// Maintainer may be nil.
	Maintainer *config.Maintainer
	// Example is the spec of the example resource, for a chart that needs values.
	Example    config.Values
	ProjectDir string
	Transport  http.RoundTripper
	// Say hears which version is in hand.
	Say func(text string)
}

// Result is a config, with what was found on the way.
type Result struct {
	Config *config.Config
	// Version is the newest.
	Version version.Version
	// Files holds the config, named from the project's config folder.
	Files fileset.Set
	// Found sums up what the chart has. Notes are what could not be reached or decided, and what that costs.
	Found, Notes []string
	// Refusal says why the version Refused cannot be released with this config, which is then only a draft.
	Refusal error
	Refused version.Version
}

// scaffolder is one version of the chart, and the config as far as it is known.
type scaffolder struct {
	ctx     context.Context
	version version.Version
	// scratch is a project that has vendored the version.
	scratch string
	// files are upstream's, unpacked.
	files    fileset.Set
	parts    []charttree.Part
	defaults config.Values
	// branches is of the templates that stay in the operator's chart.
	branches *branch.Analysis

	cfg  *config.Config
	crds []crd.CRD
	// probe renders the chart under the config so far.
	probe *chart.Probe
	// example is the example's first render, and objects those of every profile.
	example *chart.Analysis
	objects []chart.Object
	notes   []string

	// rendered is what the last validation rendered.
	rendered []chart.Object
}

// Chart works out the config for a chart. It writes nothing to the project.
func Chart(ctx context.Context, request Request) (result *Result, err error) {
	scratch, err := os.MkdirTemp("", "agones-olm-init-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	found, err := findVersions(ctx, request)
	if err != nil {
		return nil, err
	}
	r := run{request: request, upstream: found, scratch: scratch}

	// The analysis renders many times, and does not look at ctx in between.
	return stage.Await(ctx, func() (*Result, error) { return r.scaffold(ctx) })
}

// run is one call of Chart.
type run struct {
	request Request
	upstream
	scratch string
}

// scaffold makes the config from the newest version, and then extends it to the older ones.
func (r run) scaffold(ctx context.Context) (*Result, error) {
	newest, err := r.open(ctx, r.wanted[0])
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", r.request.Chart, r.wanted[0], err)
	}
	newest.notes = r.notes
	if err := newest.refuseUnknownValues(); err != nil {
		return nil, err
	}

	result := &Result{Config: newest.cfg, Version: newest.version, Refused: newest.version}
	result.Refusal = newest.analyze()
	if result.Refusal == nil {
		result.Refusal = newest.validateAndWaive()
	}
	if result.Refusal == nil {
		result.Refused, result.Refusal = r.coverOlder(ctx, newest)
	}

	result.Files, err = configFiles(newest.cfg, newest.version)
	result.Found, result.Notes = newest.summary(), newest.notes
	return result, errors.Join(err, ctx.Err())
}

// open downloads a version, and starts a config for it.
func (r run) open(ctx context.Context, v version.Version) (*scaffolder, error) {
	r.request.Say(fmt.Sprintf("Analyzing %s %s", r.request.Chart, v))
	packed, err := project.Download(ctx, r.repo, config.Chart{Name: r.request.Chart}, v, r.scratch)
	if err != nil {
		return nil, err
	}
	s, err := newScaffolder(ctx, packed)
	if err != nil {
		return nil, err
	}

	s.version, s.scratch = v, r.scratch
	s.cfg = firstConfig(r.request, s.parts[0].Metadata)
	s.cfg.Chart.Repository, s.cfg.Chart.Versions = inConfig(r.repo), r.versions
	return s, nil
}

func newScaffolder(ctx context.Context, packed fileset.Set) (*scaffolder, error) {
	files, err := charttree.Unpack(packed)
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
	branches, err := branch.Analyze(staying, parts)
	if err != nil {
		return nil, err
	}

	return &scaffolder{ctx: ctx, files: files, parts: parts, defaults: defaults, branches: branches}, nil
}

// analyze fills in the config. Each step builds on those before it.
func (s *scaffolder) analyze() error {
	for _, step := range []func() error{
		s.dropPackagedKeys, s.findExample, s.findCRDs, s.followConversion, s.fitExampleToCRDs, s.typeExample, s.findProfiles,
		s.findHooks, s.findRoles, s.findImages, s.chooseNames,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *scaffolder) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// adapt makes the probe and the CRDs follow the config.
func (s *scaffolder) adapt() error {
	adapted, crds, err := chart.Split(s.files, s.version, s.cfg)
	if err != nil {
		return err
	}
	s.crds = crds
	s.probe, err = chart.NewProbe(adapted, s.version, s.cfg)
	return err
}
