package project

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Origin is where charts are fetched from.
type Origin struct {
	// Repo overrides the config's repository.
	Repo string
	// ProjectDir is where a folder is looked for when it is not where the user stands.
	ProjectDir string
	Transport  http.RoundTripper
}

// Repository opens the chart repository.
func (o Origin) Repository(cfg *config.Config) (*chartrepo.Repository, error) {
	location := cmp.Or(o.Repo, cfg.Chart.Repository)
	if location == "" {
		return nil, errors.New("no chart repository: set chart.repository in the config, or give --repo")
	}
	if strings.Contains(location, "://") {
		return chartrepo.Open(location, o.ProjectDir, o.Transport)
	}
	if o.Repo != "" {
		return chartrepo.Open(o.folder(), o.ProjectDir, o.Transport)
	}

	onDisk, embedded := cfg.Resolve(location)
	if embedded != "" {
		return chartrepo.OpenFS(builtin.Files, embedded)
	}
	return chartrepo.Open(onDisk, o.ProjectDir, o.Transport)
}

func (o Origin) folder() string {
	_, err := os.Stat(o.Repo)
	if err == nil || filepath.IsAbs(o.Repo) {
		return o.Repo
	}
	return filepath.Join(o.ProjectDir, o.Repo)
}

// Vendoring is what one look at the chart repository brought.
type Vendoring struct {
	chartrepo.Result
	// Pending holds the version that was asked for by name, if its chart is not out yet.
	Pending []version.Version
}

// Vendor fetches the versions in the range that the project lacks.
func (c Charts) Vendor(ctx context.Context, repo *chartrepo.Repository, versions version.Range) (Vendoring, error) {
	result, err := c.Store.Vendor(ctx, repo, versions)

	named, exact := versions.Exact()
	if exact && errors.Is(err, chartrepo.ErrNoMatch) && couldBeNext(named, result.Listed) {
		return Vendoring{Result: result, Pending: []version.Version{named}}, nil
	}
	return Vendoring{Result: result}, err
}

// couldBeNext tells a tag whose chart is not out yet from a mistyped version.
func couldBeNext(v version.Version, listed []version.Version) bool {
	return slices.ContainsFunc(listed, func(known version.Version) bool {
		nextPatch := v.Line() == known.Line()
		nextMinor := v.Major == known.Major && v.Minor == known.Minor+1
		nextMajor := v.Major == known.Major+1 && v.Minor == 0
		return nextPatch || nextMinor || nextMajor
	})
}

// Download returns the files of one version that the project is not to keep. It vendors that into the folder scratch.
func Download(ctx context.Context, repo *chartrepo.Repository, chart config.Chart, v version.Version, scratch string) (fileset.Set, error) {
	store, err := chartrepo.OpenStore(scratch, chart)
	if err != nil {
		return nil, err
	}
	only, err := version.ParseRange(v.String())
	if err != nil {
		return nil, err
	}
	result, err := store.Vendor(ctx, repo, only)
	for _, outcome := range result.Outcomes {
		err = errors.Join(err, outcome.Err)
	}
	if err != nil {
		return nil, err
	}

	locked, _ := store.Find(v)
	return store.Files(locked)
}
