package sign

import (
	"context"
	"errors"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Claims is what one key says of one manifest.
type Claims struct {
	// identities are the names that it is signed under.
	identities []string
	// attested and bundled hold the predicates in each form, by their type.
	attested, bundled map[string][]byte
	// signatures and attestations are the layers of the two tags, whoever made them.
	signatures, attestations []blob
	// onlyBundles says that the registry blocks the .att tag, as Harbor does where it serves only signed images.
	onlyBundles bool
}

// Present reports whether anyone seems to have signed an image. That is all that can be said without a key.
func Present(ctx context.Context, from registry.Store, reference string) (bool, error) {
	digest, err := registry.Lookup(ctx, from, imageref.DigestTag(reference, signatureSuffix))
	return digest != "", err
}

// ByThisTool reports whether an image seems to have been signed by agones-olm, which only its publisher does.
// Anyone may add a signature with cosign, and that brings no provenance of ours.
func ByThisTool(ctx context.Context, from registry.Store, reference string) (bool, error) {
	if present, err := Present(ctx, from, reference); err != nil || !present {
		return false, err
	}
	layers, err := readLayers(ctx, from, imageref.DigestTag(reference, attestationSuffix))
	if errors.Is(err, registry.ErrBlocked) {
		layers, err = readBundles(ctx, from, reference)
	}
	return slices.ContainsFunc(layers, func(layer blob) bool {
		said, _ := statementIn(bundleIn(layer))
		return said.PredicateType == Provenance && provenanceIn(said.Predicate).GetRunDetails().GetBuilder().GetId() == builder
	}), err
}

// Signed reports whether this key has signed an image, which is named by digest, under that identity.
func (k *PublicKey) Signed(ctx context.Context, from registry.Store, reference, identity string) (bool, error) {
	claims, err := k.signatures(ctx, from, reference)
	return claims.signedAs(identity), err
}

// signedAs leaves the host and namespace out of the comparison, because a mirror has others.
func (c Claims) signedAs(identity string) bool {
	return slices.ContainsFunc(c.identities, func(signed string) bool { return path.Base(signed) == path.Base(identity) })
}

func (k *PublicKey) signatures(ctx context.Context, from registry.Store, reference string) (Claims, error) {
	digest, err := v1.NewHash(imageref.Digest(reference))
	if err != nil {
		return Claims{}, err
	}
	layers, err := readLayers(ctx, from, imageref.DigestTag(reference, signatureSuffix))

	claims := Claims{signatures: layers}
	for _, layer := range layers {
		if identity, valid := k.identityIn(layer, digest); valid {
			claims.identities = append(claims.identities, identity)
		}
	}
	return claims, err
}

// Claims reads and verifies all that is said of an image, which is named by digest.
func (k *PublicKey) Claims(ctx context.Context, from registry.Store, reference string) (Claims, error) {
	claims, err := k.signatures(ctx, from, reference)
	if err != nil {
		return Claims{}, err
	}
	claims.attestations, err = readLayers(ctx, from, imageref.DigestTag(reference, attestationSuffix))
	claims.onlyBundles = errors.Is(err, registry.ErrBlocked)
	if err != nil && !claims.onlyBundles {
		return Claims{}, err
	}
	// Asking about an image that is yet to be signed would have Quay say for a minute that it has no referrers.
	if len(claims.signatures)+len(claims.attestations) == 0 && !claims.onlyBundles {
		return claims, nil
	}
	bundles, err := readBundles(ctx, from, reference)
	if err != nil {
		return Claims{}, err
	}

	digest, err := v1.NewHash(imageref.Digest(reference))
	claims.attested = k.predicates(claims.attestations, digest)
	claims.bundled = k.predicates(bundles, digest)
	if claims.onlyBundles {
		claims.attested = claims.bundled
	}
	return claims, err
}

func readBundles(ctx context.Context, from registry.Store, reference string) ([]blob, error) {
	referrers, err := from.Referrers(ctx, reference)
	if err != nil {
		return nil, err
	}

	var bundles []blob
	for _, referrer := range referrers {
		// Some registries list the config's media type in place of the artifact's.
		if referrer.ArtifactType != bundleType && referrer.ArtifactType != emptyType {
			continue
		}
		layers, err := readLayers(ctx, from, imageref.Pin(reference, referrer.Digest.String()))
		if err != nil {
			return nil, err
		}
		bundles = append(bundles, layers...)
	}
	return bundles, nil
}

func (k *PublicKey) predicates(layers []blob, digest v1.Hash) map[string][]byte {
	predicates := map[string][]byte{}
	for _, layer := range layers {
		if said, valid := k.open(layer, digest); valid {
			predicates[said.PredicateType] = said.Predicate
		}
	}
	return predicates
}

// Predicate returns the verified document of that type, or nil.
func (c Claims) Predicate(predicateType string) []byte { return c.attested[predicateType] }

// Lacks names the claims that an image of this identity should have, and has not.
func (c Claims) Lacks(identity string) []string {
	var lacking []string
	for _, claim := range []struct {
		name            string
		tagged, bundled bool
	}{
		{"signature as " + path.Base(identity), c.signedAs(identity), c.bundled[signature] != nil},
		{"SBOM", c.attested[SBOM] != nil, c.bundled[SBOM] != nil},
		{"provenance", c.attested[Provenance] != nil, c.bundled[Provenance] != nil},
	} {
		switch {
		case !claim.tagged:
			lacking = append(lacking, claim.name)
		case !claim.bundled:
			lacking = append(lacking, claim.name+" for cosign 3")
		}
	}
	return lacking
}
