package chartrepo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// indexed is a repository that has an index.yaml.
type indexed struct {
	base  *url.URL
	files fetcher
	// transport reaches the registries that the index names.
	transport http.RoundTripper
}

func (r indexed) list(ctx context.Context, chart string) (contents, error) {
	u := r.resolve(&url.URL{Path: "index.yaml"})
	data, err := r.files.fetch(ctx, u, yamldoc.MaxBytes)
	if err != nil {
		return contents{}, fmt.Errorf("reading the index of %s: %w", public(r.base), err)
	}

	found, err := parseIndex(data, chart)
	if err != nil {
		return contents{}, fmt.Errorf("%s: %w", public(u), err)
	}
	return found, nil
}

func (r indexed) download(ctx context.Context, l listing) (download, error) {
	reference, err := url.Parse(l.url)
	if err != nil {
		return download{}, fmt.Errorf("the index gives a URL that does not parse: %w", errors.Unwrap(err))
	}
	u := r.resolve(reference)
	if u.Scheme == "oci" {
		pulled, err := pull(ctx, r.transport, u, l.tag)
		pulled.date = l.date
		return pulled, err
	}

	archive, err := r.files.fetch(ctx, u, maxArchive)
	if err != nil {
		return download{}, err
	}
	return download{archive: archive, url: public(u), date: l.date}, nil
}

// resolve follows Helm: a relative URL keeps the repository's query, and credentials stay with its host.
func (r indexed) resolve(reference *url.URL) *url.URL {
	u := r.base.ResolveReference(reference)
	u.OmitHost = r.base.OmitHost && !reference.IsAbs()
	if !reference.IsAbs() && reference.RawQuery == "" {
		u.RawQuery = r.base.RawQuery
	}

	// A registry is spoken to over HTTPS, unless it is on this machine.
	isAsSafe := u.Scheme == r.base.Scheme || u.Scheme == "oci"
	if isAsSafe && u.Host == r.base.Host && u.User == nil {
		u.User = r.base.User
	}
	return u
}
