package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

// Repository is a Helm repository: a URL or a folder.
type Repository struct {
	base *url.URL
	// files is set for a folder.
	files  fs.FS
	client *http.Client
}

// Open prepares the repository at a URL or in a folder. Proxies are the transport's business.
// A folder inside the project is named relative to it, so that the lock file is the same on every machine.
func Open(location, project string, transport http.RoundTripper) (*Repository, error) {
	client := &http.Client{Transport: transport}
	location = strings.TrimSuffix(strings.TrimSpace(location), "index.yaml")
	if strings.Contains(location, "://") {
		if err := text.CheckLogin(location); err != nil {
			return nil, fmt.Errorf("the chart repository %s: %w", text.HideLogin(location), err)
		}
		base, err := url.Parse(location)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the chart repository's URL does not parse: %w", errors.Unwrap(err))
		case base.Scheme == "http" || base.Scheme == "https":
			return &Repository{base: base.JoinPath("/"), client: client}, nil
		case base.Scheme != "file":
			return nil, fmt.Errorf("the chart repository %s must be an http, https or file URL, or a folder", public(base))
		}
		location = filepath.FromSlash(base.Path)
	}
	dir, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("the chart repository is neither a URL nor a folder: %w", err)
	}
	base := &url.URL{Scheme: "file", Path: filepath.ToSlash(dir) + "/"}
	if project, err = filepath.Abs(project); err != nil {
		return nil, err
	}
	if relative, err := filepath.Rel(project, dir); err == nil && filepath.IsLocal(relative) {
		base = (&url.URL{Scheme: "project", Path: "/", OmitHost: true}).JoinPath(filepath.ToSlash(relative), "/")
	}
	return &Repository{base, os.DirFS(dir), client}, nil
}

// OpenFS prepares a repository that is built into the program, in the folder dir of files.
func OpenFS(files fs.FS, dir string) (*Repository, error) {
	sub, err := fs.Sub(files, dir)
	return &Repository{&url.URL{Scheme: "builtin", Path: "/" + dir + "/", OmitHost: true}, sub, &http.Client{}}, err
}

func (r *Repository) String() string { return public(r.base) }

// public is a URL without the parts that may hold credentials.
func public(u *url.URL) string {
	shown := *u
	shown.User, shown.RawQuery = nil, ""
	return shown.String()
}

// resolve follows Helm: a relative URL keeps the repository's query, and credentials stay with its host.
func (r *Repository) resolve(reference string) (*url.URL, error) {
	u, err := url.Parse(reference)
	if err != nil {
		return nil, fmt.Errorf("the index gives a URL that does not parse: %w", errors.Unwrap(err))
	}
	resolved := r.base.ResolveReference(u)
	resolved.OmitHost = r.base.OmitHost && !u.IsAbs()
	if !u.IsAbs() && u.RawQuery == "" {
		resolved.RawQuery = r.base.RawQuery
	}
	if resolved.Scheme == r.base.Scheme && resolved.Host == r.base.Host && resolved.User == nil {
		resolved.User = r.base.User
	}
	return resolved, nil
}

// fetch reads at most limit bytes from u. A file that is not there gives fs.ErrNotExist.
func (r *Repository) fetch(ctx context.Context, u *url.URL, limit int64) ([]byte, error) {
	if r.files != nil {
		name, inside := strings.CutPrefix(u.Path, r.base.Path)
		if u.Scheme != r.base.Scheme || !inside {
			// A downloaded copy of a repository keeps the original's absolute URLs.
			name = path.Base(u.Path)
			_, err := fs.Stat(r.files, name)
			inside = err == nil
		}
		if inside {
			file, err := r.files.Open(name)
			if err != nil {
				return nil, err
			}
			return readAtMost(file, limit)
		}
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s is outside the repository", public(u))
	}
	return r.get(ctx, u, limit)
}

func (r *Repository) get(ctx context.Context, u *url.URL, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	// Some servers label a .tgz as gzip-encoded, and Go would then unpack it.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := r.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", public(u), errors.Unwrap(err))
	}
	if response.StatusCode == http.StatusOK {
		return readAtMost(response.Body, limit)
	}
	if err = errors.New(response.Status); response.StatusCode == http.StatusNotFound {
		err = fmt.Errorf("%s: %w", response.Status, fs.ErrNotExist)
	}
	return nil, errors.Join(fmt.Errorf("%s: %w", public(u), err), response.Body.Close())
}

func readAtMost(source io.ReadCloser, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err = errors.Join(err, source.Close()); err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", limit>>20)
	}
	return data, nil
}
