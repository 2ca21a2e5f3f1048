package chartrepo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// chartLayers are the media types under which Helm pushes an archive, now and before 3.7.
var chartLayers = []types.MediaType{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// namespace is a place in a registry where each chart is a repository, and each version a tag.
type namespace struct {
	base      *url.URL
	transport http.RoundTripper
}

func (n namespace) list(ctx context.Context, chart string) (contents, error) {
	u := n.base.JoinPath(chart)
	tags, err := clientFor(u, n.transport).Tags(ctx, referenceOf(u))
	if err != nil {
		return contents{}, withLoginAdvice(err, u)
	}

	var listings []listing
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		// Other tags are aliases and signatures. Helm writes a version's "+" as "_".
		spelt := strings.ReplaceAll(tag, "_", "+")
		if v, err := version.ParseUpstream(spelt); err == nil {
			listings = append(listings, listing{version: v, tag: spelt, url: public(u)})
		}
	}
	if len(listings) == 0 {
		return contents{}, fmt.Errorf("%s has no tag that is a version; the repository's URL must end before the chart's name", public(u))
	}
	return contents{listings: onePerVersion(listings)}, nil
}

func (n namespace) download(ctx context.Context, l listing) (download, error) {
	u, err := url.Parse(l.url)
	if err != nil {
		return download{}, err
	}
	u.User = n.base.User
	return pull(ctx, n.transport, u, l.tag)
}

// pull fetches the chart at an oci:// URL. The tag counts if the URL has neither a tag nor a digest.
func pull(ctx context.Context, transport http.RoundTripper, u *url.URL, tag string) (download, error) {
	reference := registryTag(referenceOf(u))
	if !strings.ContainsAny(path.Base(u.Path), ":@") {
		reference += ":" + registryTag(tag)
	}

	var pulled download
	err := clientFor(u, transport).Read(ctx, reference, func(artifact oci.Artifact) (err error) {
		pulled, err = chartIn(artifact)
		return err
	})
	if err != nil {
		return download{}, withLoginAdvice(err, u)
	}
	pulled.url = "oci://" + reference
	return pulled, nil
}

func chartIn(artifact oci.Artifact) (download, error) {
	img, err := oci.First(artifact)
	if err != nil {
		return download{}, err
	}
	manifest, err := img.Manifest()
	if err != nil {
		return download{}, err
	}
	i := slices.IndexFunc(manifest.Layers, func(layer v1.Descriptor) bool { return slices.Contains(chartLayers, layer.MediaType) })
	if i < 0 {
		return download{}, fmt.Errorf("it is not a Helm chart: no layer has the type %s", chartLayers[0])
	}

	archive, err := readLayer(img, manifest.Layers[i].Digest)
	if err != nil {
		return download{}, err
	}
	date, _ := parseDate(manifest.Annotations["org.opencontainers.image.created"]) // one that cannot be read counts as none
	return download{archive: archive, date: date}, nil
}

func readLayer(img v1.Image, digest v1.Hash) ([]byte, error) {
	layer, err := img.LayerByDigest(digest)
	if err != nil {
		return nil, err
	}
	stream, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }() // the digest is checked by reading to the end
	return bounded.Read(stream, maxArchive)
}

func registryTag(spelt string) string { return strings.ReplaceAll(spelt, "+", "_") }

func referenceOf(u *url.URL) string { return u.Host + strings.TrimSuffix(u.Path, "/") }

func clientFor(u *url.URL, transport http.RoundTripper) *registry.Client {
	password, _ := u.User.Password()
	return registry.New(registry.Credentials{Host: u.Host, Username: u.User.Username(), Password: password}, transport)
}

func withLoginAdvice(err error, u *url.URL) error {
	if errors.Is(err, registry.ErrDenied) && u.User == nil {
		return fmt.Errorf("%w; for a private chart, put a user and a password in the repository's URL", err)
	}
	return err
}
