package sign

import (
	"context"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

// Copy takes all claims about a manifest from one store to another, whoever made them. It keeps those that the
// destination has. Both references are by digest.
func Copy(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	if err := copyReferrers(ctx, from, source, to, destination); err != nil {
		return err
	}
	for _, suffix := range []string{attestationSuffix, signatureSuffix} {
		if err := copyTag(ctx, from, imageref.DigestTag(source, suffix), to, imageref.DigestTag(destination, suffix)); err != nil {
			return err
		}
	}
	return nil
}

func copyReferrers(ctx context.Context, from registry.Store, source string, to registry.Store, destination string) error {
	wanted, err := from.Referrers(ctx, source)
	if err != nil || len(wanted) == 0 {
		return err
	}
	present, err := to.Referrers(ctx, destination)
	if err != nil {
		return err
	}

	var lacking []v1.Image
	for _, referrer := range wanted {
		if slices.ContainsFunc(present, func(d v1.Descriptor) bool { return d.Digest == referrer.Digest }) {
			continue
		}
		artifact, err := registry.Open(ctx, from, imageref.Pin(source, referrer.Digest.String()))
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
