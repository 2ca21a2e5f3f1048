package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

// SignedBy reports whether a key has signed a catalog of this store.
func (r Reader) SignedBy(ctx context.Context, key *sign.PublicKey, c Catalog) (bool, error) {
	return key.Signed(ctx, r.Client, imageref.Pin(r.Repos.Catalog, c.Digest), r.Repos.Latest())
}

// SeemsSigned reports whether a catalog's publisher has signed it, or meant to. What others have added does not count.
func (r Reader) SeemsSigned(ctx context.Context, c Catalog) (bool, error) {
	if c.Digest == "" || c.Record.SignedBy != "" {
		return c.Record.SignedBy != "", nil
	}
	for _, digest := range slices.Compact(slices.Concat(c.sources(), []string{cmp.Or(c.Latest, c.Digest)})) {
		if signed, err := sign.ByThisTool(ctx, r.Client, imageref.Pin(r.Repos.Catalog, digest)); err != nil || signed {
			return signed, err
		}
	}
	return false, nil
}

// RequireSignature refuses a catalog that the key has not signed. Signing the next one would cover all that this one
// lists, which could be what somebody put into the registry.
func (r Reader) RequireSignature(ctx context.Context, key *sign.PublicKey, c Catalog) error {
	if c.Digest == "" {
		return nil
	}
	for _, digest := range c.sources() {
		signed, err := r.SignedBy(ctx, key, Catalog{Digest: digest})
		if err != nil {
			return err
		}
		if !signed {
			return r.unsigned(key, c, digest)
		}
	}
	return nil
}

func (r Reader) unsigned(key *sign.PublicKey, c Catalog, digest string) error {
	const remedy = `If this is the catalog that you published, sign it and all that it lists with "agones-olm sign %s", and run again`
	for _, tag := range c.Ahead {
		if strings.HasSuffix(tag, catalog.ID(digest)) {
			return fmt.Errorf("%s is not signed with this key\n"+remedy+". If it is not, delete that tag", tag, digest)
		}
	}
	if c.Record.SignedBy != "" && c.Record.SignedBy != key.Fingerprint() {
		return fmt.Errorf("%s was signed with the key %s, and this one is %s\n"+remedy, r.Repos.Latest(), c.Record.SignedBy, key.Fingerprint(), digest)
	}
	return fmt.Errorf("%s is not signed with this key\n"+remedy, r.Repos.Latest(), digest)
}
