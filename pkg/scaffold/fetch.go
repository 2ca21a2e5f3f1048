package scaffold

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/chartrepo"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// longestName leaves room in a DNS label for the endings of the package and of its Service.
const longestName = 40

// fetched is the version of the chart that is studied.
type fetched struct {
	version version.Version
	files   fileset.Set
	// repository and versions are what the config is to say.
	repository string
	versions   version.Range
	notes      []string
}

// fetch vendors the newest version into a project of its own.
func fetch(ctx context.Context, request Request, scratch string) (fetched, error) {
	if len(validation.IsDNS1123Label(request.Chart)) > 0 || len(request.Chart) > longestName {
		return fetched{}, fmt.Errorf("the chart's name %q must be at most %d lower-case letters, digits and '-'", request.Chart, longestName)
	}
	location := strings.TrimSpace(request.Repo)
	repo, listed, err := list(ctx, request, location)

	// Helm names a chart in a registry by its whole path.
	if parent, isWhole := strings.CutSuffix(strings.TrimRight(location, "/"), "/"+request.Chart); err != nil && isWhole && strings.HasPrefix(parent, "oci://") {
		repo, listed, err = list(ctx, request, parent)
	}
	if err != nil {
		return fetched{}, err
	}

	wanted := slices.DeleteFunc(listed, func(v version.Version) bool { return !request.Versions.Contains(v) })
	if len(wanted) == 0 {
		return fetched{}, fmt.Errorf("%w %q in %s; a pre-release must be named with --versions", chartrepo.ErrNoMatch, request.Versions, repo)
	}
	f := fetched{version: wanted[len(wanted)-1], versions: request.Versions}
	f.files, err = project.Download(ctx, repo, config.Chart{Name: request.Chart}, f.version, scratch)
	if err != nil {
		return fetched{}, fmt.Errorf("%s %s: %w", request.Chart, f.version, err)
	}

	if f.versions.IsZero() {
		f.versions, _ = version.ParseRange(">=" + f.version.String()) // it is made from a version
		if older := len(wanted) - 1; older > 0 {
			f.notes = append(f.notes, fmt.Sprintf("Left out: %s. To release more, widen chart.versions.", text.Count(older, "older version")))
		}
	}
	f.repository = inConfig(repo)
	if strings.Contains(location, "://") && strings.ContainsAny(location, "@?") {
		f.notes = append(f.notes, "The repository's login is not in the config. Give each release the whole URL with --repo.")
	}
	return f, nil
}

func list(ctx context.Context, request Request, location string) (*chartrepo.Repository, []version.Version, error) {
	origin := project.Origin{Repo: location, ProjectDir: request.ProjectDir, Transport: request.Transport}
	repo, err := origin.Repository(&config.Config{})
	if err != nil {
		return nil, nil, err
	}
	listed, err := repo.Versions(ctx, request.Chart)
	return repo, listed, err
}

// inConfig names a repository with no login. A folder in the project is named from the config's, so that both can move.
func inConfig(repo *chartrepo.Repository) string {
	location := strings.TrimSuffix(repo.String(), "/")
	if inProject, found := strings.CutPrefix(location, "project:"); found {
		folder, _ := url.PathUnescape(inProject) // a URL has written it
		return filepath.ToSlash(filepath.Join("..", folder))
	}
	return location
}
