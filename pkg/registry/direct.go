package registry

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// A release is mostly small blobs, and registries limit requests, not bytes. The library takes four requests for each
// blob, and four for each referrer. This file does with two and one, and leaves all that is unusual to the library.

// smallBlob is the size up to which sending a blob again costs about as little as asking for it.
const smallBlob = 512 << 10

// errElsewhere says that the registry has named another address for a write. The library knows which are safe to follow.
var errElsewhere = errors.New("the registry points elsewhere")

func (s *session) sendBlob(ctx context.Context, pinned name.Digest, blob v1.Layer) error {
	size, sizeErr := blob.Size()
	mediaType, typeErr := blob.MediaType()
	if err := errors.Join(sizeErr, typeErr); err != nil {
		return err
	}

	// A blob that lies in a registry may be mounted from there, or need no download.
	_, inRegistry := blob.(*remote.MountableLayer)
	if size <= smallBlob && mediaType.IsDistributable() && !inRegistry {
		err := s.sendWhole(ctx, pinned, blob)
		if !errors.Is(err, errElsewhere) && !uploadLost(err) {
			return err
		}
	}
	return s.pusher.Upload(ctx, pinned.Context(), blob)
}

// sendWhole is what the distribution spec calls a monolithic upload.
func (s *session) sendWhole(ctx context.Context, pinned name.Digest, blob v1.Layer) error {
	stream, err := blob.Compressed()
	if err != nil {
		return err
	}
	data, err := bounded.Read(stream, smallBlob)
	if err := errors.Join(err, stream.Close()); err != nil {
		return err
	}

	repository := pinned.Context()
	uploads := endpoint(repository, "blobs", "uploads")
	uploads.Path += "/"
	upload, err := s.send(ctx, repository, request{method: http.MethodPost, url: uploads})
	if err != nil {
		return err
	}
	if upload == nil || upload.Host != uploads.Host {
		return errElsewhere
	}

	query := upload.Query()
	query.Set("digest", pinned.DigestStr())
	upload.RawQuery = query.Encode()
	_, err = s.send(ctx, repository, request{method: http.MethodPut, url: upload, mediaType: "application/octet-stream", body: data})
	return err
}

// putReferrer writes a manifest by digest. Unlike the library, it leaves the fallback tag to the caller.
func (s *session) putReferrer(ctx context.Context, repository name.Repository, artifact v1.Image) error {
	described, describeErr := oci.Describe(artifact)
	raw, rawErr := artifact.RawManifest()
	if err := errors.Join(describeErr, rawErr); err != nil {
		return err
	}

	digest := described.Digest.String()
	put := request{method: http.MethodPut, url: endpoint(repository, "manifests", digest), mediaType: described.MediaType, body: raw}
	_, err := s.send(ctx, repository, put)
	if errors.Is(err, errElsewhere) {
		return s.pusher.Put(ctx, repository.Digest(digest), artifact)
	}
	return err
}

type request struct {
	method    string
	url       *url.URL
	mediaType types.MediaType
	body      []byte
}

func endpoint(repository name.Repository, kind, item string) *url.URL {
	return &url.URL{Scheme: repository.Scheme(), Host: repository.RegistryStr(), Path: path.Join("/v2", repository.RepositoryStr(), kind, item)}
}

// send returns the answer's Location, or nil.
func (s *session) send(ctx context.Context, repository name.Repository, r request) (*url.URL, error) {
	client, err := s.writers.Do(repository.Name(), func() (*http.Client, error) { return s.logIn(ctx, repository) })
	if err != nil {
		return nil, err
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if r.mediaType != "" {
		sent.Header.Set("Content-Type", string(r.mediaType))
	}

	response, err := client.Do(sent)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // it is only read

	location, _ := response.Location() // not every answer has one
	return location, transport.CheckError(response, http.StatusOK, http.StatusCreated, http.StatusAccepted)
}

func (s *session) logIn(ctx context.Context, repository name.Repository) (*http.Client, error) {
	login, err := authn.Resolve(ctx, s.keychain, repository)
	if err != nil {
		return nil, err
	}

	scopes := []string{repository.Scope(transport.PushScope)}
	authorized, err := transport.NewWithContext(ctx, repository.Registry, login, transport.NewUserAgent(s.transport, userAgent), scopes)
	stay := func(*http.Request, []*http.Request) error { return errElsewhere }
	return &http.Client{Transport: authorized, CheckRedirect: stay}, err
}
