package sign

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Service is the URI of a key in a key service, such as awskms:///alias/release. The cosign on PATH speaks to the
// service, so each one that cosign knows will do, with its usual login, and no cloud's SDK is linked here.
type Service string

// PublicKey asks the service for it.
func (s Service) PublicKey(ctx context.Context) (*PublicKey, error) {
	text, err := s.cosign(ctx, "public-key")
	if err != nil {
		return nil, err
	}
	return ParsePublicKey(text)
}

// Key has the service make each signature.
func (s Service) Key(ctx context.Context) (*Key, error) {
	public, err := s.PublicKey(ctx)
	if err != nil {
		return nil, err
	}
	return keyOf(public, s.sign), nil
}

func (s Service) sign(ctx context.Context, message []byte) (signed []byte, err error) {
	dir, err := os.MkdirTemp("", "agones-olm-sign-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	// With a config and a root that name nothing, cosign asks no part of Sigstore, and publishes nothing.
	inputs := fileset.Set{
		"message": message,
		"config":  []byte(`{"mediaType": "application/vnd.dev.sigstore.signingconfig.v0.2+json"}`),
		"root":    []byte(`{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`),
	}
	if err := inputs.WriteDir(filepath.Join(dir, "in")); err != nil {
		return nil, err
	}
	in := func(name string) string { return filepath.Join(dir, "in", name) }
	out := filepath.Join(dir, "bundle")
	_, err = s.cosign(ctx, "sign-blob", "--yes", "--new-bundle-format", "--signing-config", in("config"), "--trusted-root", in("root"), "--bundle", out, in("message"))
	if err != nil {
		return nil, err
	}

	text, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	var made protobundle.Bundle
	err = lenient.Unmarshal(text, &made)
	return made.GetMessageSignature().GetSignature(), err
}

func (s Service) cosign(ctx context.Context, verb string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()

	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "cosign", append([]string{verb, "--key", string(s)}, args...)...)
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("a key service is reached through cosign: put cosign 2.6 or later on PATH")
	case err != nil:
		return nil, fmt.Errorf("cosign %s: %w\n%s", verb, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return printed, nil
}
