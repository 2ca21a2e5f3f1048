package sign

import (
	"context"
	"errors"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Copy takes all claims about a manifest from one store to another, whoever made them. It keeps those that the
// destination has. Both references are by digest.
func Copy(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	if err := copyReferrers(ctx, from, source, to, destination); err != nil {
		return explainUnsupported(err)
	}
	if err := copyAttestations(ctx, from, source, to, destination); err != nil {
		return err
	}
	return copyTag(ctx, from, imageref.DigestTag(source, signatureSuffix), to, imageref.DigestTag(destination, signatureSuffix))
}

// copyAttestations relies on the bundles where either registry blocks the .att tag. They hold the same envelopes.
func copyAttestations(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	tag := imageref.DigestTag(destination, attestationSuffix)
	err := copyTag(ctx, from, imageref.DigestTag(source, attestationSuffix), to, tag)
	if !errors.Is(err, registry.ErrBlocked) {
		return err
	}

	bundles, err := readBundles(ctx, from, source)
	if err != nil {
		return err
	}
	wanted, err := attestationsIn(bundles)
	if err != nil {
		return err
	}
	if err := addToTag(ctx, to, tag, wanted); !errors.Is(err, registry.ErrBlocked) {
		return err
	}
	return nil
}

func copyReferrers(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	wanted, err := from.Referrers(ctx, source)
	if err != nil || len(wanted) == 0 {
		return err
	}
	present, err := referrersIfAny(ctx, to, destination, wanted[0])
	if err != nil {
		return err
	}

	var lacking []v1.Image
	for _, referrer := range wanted {
		if slices.ContainsFunc(present, func(d v1.Descriptor) bool { return d.Digest == referrer.Digest }) {
			continue
		}
		artifact, err := registry.Open(ctx, from, imageref.Pin(source, referrer.Digest.String()))
		if errors.Is(err, registry.ErrNotFound) {
			continue // a list may outlive what it names
		}
		if err != nil {
			return err
		}
		if img, isImage := artifact.(v1.Image); isImage {
			lacking = append(lacking, img)
		}
	}

	if len(lacking) == 0 {
		return nil
	}
	return to.Attach(ctx, destination, lacking...)
}

// referrersIfAny asks for no list that is likely to be empty, because Quay would keep it so for a minute.
func referrersIfAny(ctx context.Context, in registry.Store, reference string, sample v1.Descriptor) ([]v1.Descriptor, error) {
	digest, err := registry.Lookup(ctx, in, imageref.Pin(reference, sample.Digest.String()))
	if err != nil || digest == "" {
		return nil, err
	}
	return in.Referrers(ctx, reference)
}

func copyTag(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	wanted, err := registry.Lookup(ctx, from, source)
	if err != nil || wanted == "" {
		return err
	}
	present, err := registry.Lookup(ctx, to, destination)
	if err != nil || present == wanted {
		return err
	}
	if present != "" {
		return mergeTag(ctx, from, source, to, destination)
	}

	artifact, err := registry.Open(ctx, from, source)
	if err != nil {
		return err
	}
	return to.Move(ctx, destination, artifact)
}

func mergeTag(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	wanted, err := readLayers(ctx, from, source)
	if err != nil {
		return err
	}
	return addToTag(ctx, to, destination, wanted)
}

func addToTag(ctx context.Context, to registry.Store, destination string, wanted []blob) error {
	present, err := readLayers(ctx, to, destination)
	if err != nil {
		return err
	}

	// Two keys sign the same payload, so a layer's digest does not tell their signatures apart.
	lacking := slices.DeleteFunc(wanted, func(w blob) bool {
		return slices.ContainsFunc(present, func(p blob) bool {
			return p.Digest == w.Digest && p.Annotations[signatureAnnotation] == w.Annotations[signatureAnnotation]
		})
	})
	if len(lacking) == 0 {
		return nil
	}
	return writeTag(ctx, to, destination, append(present, lacking...))
}
