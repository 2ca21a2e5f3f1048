package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/release/attest"
	"github.com/agones-operator/agones-olm/pkg/release/published"
	"github.com/agones-operator/agones-olm/pkg/release/sign"
	"github.com/agones-operator/agones-olm/pkg/release/source"
	"github.com/agones-operator/agones-olm/pkg/version"
)

var errNeedsKey = errors.New("the published catalog is signed, and clusters may require that: give --sign-key")

// signer takes the URL and digest of each chart from the lock file.
func (p *Project) signer(options Options, occasion attest.Occasion, charts source.Charts) attest.Signer {
	if options.SignKey == nil {
		return attest.Nobody{}
	}

	return attest.Keyed{
		Key:         options.SignKey,
		Config:      p.Config,
		ToolVersion: p.ToolVersion,
		Occasion:    occasion,
		Programs:    &attest.Programs{},
		DryRun:      options.DryRun,
		Chart: func(_ context.Context, v version.Version) (attest.Chart, error) {
			locked, _ := charts.Store.Find(v)
			return attest.Chart{URL: locked.URL, Digest: locked.Digest}, nil
		},
	}
}

// publicKey is nil in a run without a key.
func (o Options) publicKey() *sign.PublicKey {
	if o.SignKey == nil {
		return nil
	}
	return o.SignKey.PublicKey
}

func (o Options) signedBy() string {
	if o.SignKey == nil {
		return ""
	}
	return o.SignKey.Fingerprint()
}

// mayBuildOn refuses, in a run with a key, a catalog that the key has not signed.
func mayBuildOn(ctx context.Context, before published.Snapshot, options Options) error {
	if options.SignKey == nil {
		return nil
	}
	return before.Reader.RequireSignature(ctx, options.publicKey(), before.Catalog)
}

// mayReplace refuses to follow a signed catalog with an unsigned one. A dry run is only warned, so that planning needs no key.
func mayReplace(ctx context.Context, before published.Snapshot, options Options, warnings *[]string) error {
	if options.SignKey != nil {
		return nil
	}
	signed, err := before.Reader.SeemsSigned(ctx, before.Catalog)
	switch {
	case err != nil || !signed:
		return err
	case options.DryRun:
		*warnings = append(*warnings, fmt.Sprintf("The real run would stop, because %v.", errNeedsKey))
		return nil
	}
	return fmt.Errorf("nothing was published, because %w", errNeedsKey)
}
