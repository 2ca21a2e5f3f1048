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
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// longestName leaves room in a DNS label for the endings of the package and of its Service.
const longestName = 40

// upstream is the chart's repository, and the versions of it that the config is for.
type upstream struct {
	repo *chartrepo.Repository
	// wanted has the newest first.
	wanted []version.Version
	// versions is the range that the config is to name.
	versions version.Range
	notes    []string
}

func findVersions(ctx context.Context, request Request) (upstream, error) {
	if len(validation.IsDNS1123Label(request.Chart)) > 0 || len(request.Chart) > longestName {
		return upstream{}, fmt.Errorf("the chart's name %q must be at most %d lower-case letters, digits and '-'", request.Chart, longestName)
	}
	location := strings.TrimSpace(request.Repo)
	repo, listed, err := list(ctx, request, location)

	// Helm names a chart in a registry by its whole path.
	if parent, isWhole := strings.CutSuffix(strings.TrimRight(location, "/"), "/"+request.Chart); err != nil && isWhole && strings.HasPrefix(parent, "oci://") {
		repo, listed, err = list(ctx, request, parent)
	}
	if err != nil {
		return upstream{}, err
	}

	wanted := slices.DeleteFunc(listed, func(v version.Version) bool { return !request.Versions.Contains(v) })
	if len(wanted) == 0 {
		return upstream{}, fmt.Errorf("%w %q in %s; a pre-release must be named with --versions", chartrepo.ErrNoMatch, request.Versions, repo)
	}
	slices.Reverse(wanted)
	u := upstream{repo: repo, wanted: wanted, versions: request.Versions}
	if u.versions.IsZero() {
		u.wanted = wanted[:1]
		u.versions, _ = version.ParseRange(">=" + wanted[0].String()) // it is made from a version
		if older := len(wanted) - 1; older > 0 {
			u.notes = append(u.notes, fmt.Sprintf("Left out: %s. To release more, run this again with --versions.", text.Count(older, "older version")))
		}
	}
	if strings.Contains(location, "://") && strings.ContainsAny(location, "@?") {
		u.notes = append(u.notes, "The repository's login is not in the config. Give each release the whole URL with --repo.")
	}
	return u, nil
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
