package chartrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bounded"
)

// fetcher reads a file of at most limit bytes. One that is not there gives fs.ErrNotExist.
type fetcher interface {
	fetch(ctx context.Context, u *url.URL, limit int64) ([]byte, error)
}

// web fetches over HTTP.
type web struct{ transport http.RoundTripper }

func (w web) fetch(ctx context.Context, u *url.URL, limit int64) ([]byte, error) {
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s is outside the repository", public(u))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	// Some servers label a .tgz as gzip-encoded, and Go would then unpack it.
	request.Header.Set("Accept-Encoding", "identity")

	client := http.Client{Transport: w.transport}
	response, err := client.Do(request)
	if err != nil {
		// The outer error repeats the URL with its query.
		return nil, fmt.Errorf("%s: %w", public(u), errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }() // it is only read

	switch response.StatusCode {
	case http.StatusOK:
		return bounded.Read(response.Body, limit)
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s: %s: %w", public(u), response.Status, fs.ErrNotExist)
	}
	return nil, fmt.Errorf("%s: %s", public(u), response.Status)
}

// folder fetches from files, whose URL is base, and from the web what they lack.
type folder struct {
	base      *url.URL
	files     fs.FS
	elsewhere web
}

func (f folder) fetch(ctx context.Context, u *url.URL, limit int64) ([]byte, error) {
	name, isLocal := f.nameOf(u)
	if !isLocal {
		return f.elsewhere.fetch(ctx, u, limit)
	}

	file, err := f.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	return bounded.Read(file, limit)
}

func (f folder) nameOf(u *url.URL) (name string, isLocal bool) {
	name, inside := strings.CutPrefix(u.Path, f.base.Path)
	if inside && u.Scheme == f.base.Scheme {
		return name, true
	}

	// A downloaded copy of a repository keeps the original's absolute URLs.
	name = path.Base(u.Path)
	_, err := fs.Stat(f.files, name)
	return name, err == nil
}
