package chartrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Repository is a Helm repository: a URL, a namespace in a registry, or a folder.
type Repository struct {
	base   *url.URL
	source source
}

// source is a kind of repository.
type source interface {
	list(ctx context.Context, chart string) (contents, error)
	download(ctx context.Context, l listing) (download, error)
}

// Open prepares the repository at a URL or in a folder. Proxies are the transport's business.
// A folder inside the project is named relative to it, so that the lock file is the same on every machine.
func Open(location, project string, transport http.RoundTripper) (*Repository, error) {
	if transport == nil {
		transport = http.DefaultTransport
	}
	location = strings.TrimSuffix(strings.TrimSpace(location), "index.yaml")
	if !strings.Contains(location, "://") {
		return openFolder(location, project, transport)
	}

	if err := text.CheckLogin(location); err != nil {
		return nil, fmt.Errorf("the chart repository %s: %w", text.HideLogin(location), err)
	}
	u, err := url.Parse(location)
	if err != nil {
		return nil, fmt.Errorf("the chart repository's URL does not parse: %w", errors.Unwrap(err))
	}

	base := u.JoinPath("/")
	switch u.Scheme {
	case "http", "https":
		return &Repository{base, indexed{base, web{transport}, transport}}, nil
	case "oci":
		return &Repository{base, namespace{base, transport}}, nil
	case "file":
		return openFolder(filepath.FromSlash(u.Path), project, transport)
	}
	return nil, fmt.Errorf("the chart repository %s must be an http, https, oci or file URL, or a folder", public(u))
}

func openFolder(location, project string, transport http.RoundTripper) (*Repository, error) {
	dir, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	project, err = filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("the chart repository is neither a URL nor a folder: %w", err)
	}

	base := &url.URL{Scheme: "file", Path: filepath.ToSlash(dir) + "/"}
	if relative, err := filepath.Rel(project, dir); err == nil && filepath.IsLocal(relative) {
		root := &url.URL{Scheme: "project", Path: "/", OmitHost: true}
		base = root.JoinPath(filepath.ToSlash(relative), "/")
	}
	if _, err := os.Stat(filepath.Join(dir, "index.yaml")); errors.Is(err, fs.ErrNotExist) {
		return &Repository{base, loose{base, dir}}, nil
	}
	return inFolder(base, os.DirFS(dir), transport), nil
}

// OpenFS prepares a repository that is built into the program, in the folder dir of files.
func OpenFS(files fs.FS, dir string) (*Repository, error) {
	sub, err := fs.Sub(files, dir)
	if err != nil {
		return nil, err
	}
	base := &url.URL{Scheme: "builtin", Path: "/" + dir + "/", OmitHost: true}
	return inFolder(base, sub, http.DefaultTransport), nil
}

func inFolder(base *url.URL, files fs.FS, transport http.RoundTripper) *Repository {
	return &Repository{base, indexed{base, folder{base, files, web{transport}}, transport}}
}

// Versions returns the versions of a chart that the repository has, oldest first.
func (r *Repository) Versions(ctx context.Context, chart string) ([]version.Version, error) {
	offered, err := r.source.list(ctx, chart)
	var versions []version.Version
	for _, l := range offered.listings {
		versions = append(versions, l.version)
	}
	return versions, err
}

func (r *Repository) String() string { return public(r.base) }

// public is a URL without the parts that may hold credentials.
func public(u *url.URL) string {
	shown := *u
	shown.User, shown.RawQuery = nil, ""
	return shown.String()
}
