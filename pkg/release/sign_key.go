package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/version"
)

var errNeedsKey = errors.New("the published catalog is signed, and clusters may require that: give --sign-key or --sign-keyless")

// signer takes the URL and digest of each chart from the lock file.
func (p *Project) signer(target Target, occasion sign.Occasion, charts project.Charts) *sign.Signer {
	if target.SignKey == nil {
		return nil
	}

	return &sign.Signer{
		Key:         target.SignKey,
		Package:     p.Config.Package,
		ChartName:   p.Config.Chart.Name,
		ToolVersion: p.ToolVersion,
		Occasion:    occasion,
		DryRun:      target.DryRun,
		Chart: func(_ context.Context, v version.Version) (sign.Chart, error) {
			locked, _ := charts.Store.Find(v)
			return sign.Chart{URL: locked.URL, Digest: locked.Digest}, nil
		},
	}
}

// publicKey is nil in a run without a key.
func (t Target) publicKey() *sign.PublicKey {
	if t.SignKey == nil {
		return nil
	}
	return t.SignKey.PublicKey
}

func (t Target) signedBy() string {
	if t.SignKey == nil {
		return ""
	}
	return t.SignKey.Fingerprint()
}

// mayBuildOn refuses, in a run with a key, a catalog that the key has not signed.
func (t Target) mayBuildOn(ctx context.Context, before publish.Snapshot) error {
	if t.SignKey == nil {
		return nil
	}
	return before.Reader.RequireSignature(ctx, t.publicKey(), before.Catalog)
}

// mayReplace refuses to follow a signed catalog with an unsigned one.
func (t Target) mayReplace(ctx context.Context, before publish.Snapshot) error {
	if t.SignKey != nil {
		return nil
	}

	signed, err := before.Reader.SeemsSigned(ctx, before.Catalog)
	if err != nil || !signed {
		return err
	}
	return fmt.Errorf("nothing was published, because %w", errNeedsKey)
}

// mayServe holds a catalog that another run has published to both of those rules.
func (t Target) mayServe(ctx context.Context, theirs publish.Snapshot) error {
	return errors.Join(t.mayBuildOn(ctx, theirs), t.mayReplace(ctx, theirs))
}
