package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	builtin "github.com/agones-operator/agones-olm/config"
	"github.com/agones-operator/agones-olm/pkg/upstream"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func (r *run) vendor(ctx context.Context) error {
	repo, err := r.repository()
	if err != nil {
		return err
	}
	versions := r.options.Versions
	if versions.IsZero() {
		versions = r.Config.Chart.Versions
	}
	r.Progress.Say("Reading the chart repository " + repo.String())
	result, err := r.store.Vendor(ctx, repo, versions)
	for _, reason := range result.Ignored {
		r.summary.note("Passed over an entry of %s", reason)
	}
	if named, exact := versions.Exact(); exact && errors.Is(err, upstream.ErrNoMatch) && couldBeNext(named, result.Listed) {
		r.summary.Pending = append(r.summary.Pending, named)
		return nil
	}
	for _, outcome := range result.Outcomes {
		if outcome.Err != nil && ctx.Err() == nil {
			r.summary.fail("vendor", &outcome.Version, outcome.Err)
		} else if outcome.Fetched {
			r.summary.Vendored = append(r.summary.Vendored, outcome.Version)
		}
	}
	return err
}

// couldBeNext tells a tag whose chart is not out yet from a mistyped version.
func couldBeNext(v version.Version, listed []version.Version) bool {
	return slices.ContainsFunc(listed, func(known version.Version) bool {
		return known.Major == v.Major && (known.Minor == v.Minor || known.Minor+1 == v.Minor) || known.Major+1 == v.Major && v.Minor == 0
	})
}

func (r *run) repository() (*upstream.Repository, error) {
	location := r.options.Repo
	if location == "" {
		location = r.Config.Chart.Repository
	}
	switch {
	case location == "":
		return nil, errors.New("no chart repository: set chart.repository in the config, or give --repo")
	case strings.Contains(location, "://"):
	case r.options.Repo == "":
		onDisk, embedded := r.Config.Resolve(location)
		if embedded != "" {
			return upstream.OpenFS(builtin.Files, embedded)
		}
		location = onDisk
	default:
		// A folder is looked for where the user stands, then in the project.
		if _, err := os.Stat(location); err != nil && !filepath.IsAbs(location) {
			location = filepath.Join(r.Dir, location)
		}
	}
	return upstream.Open(location, r.Dir, r.Transport)
}
