package release_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestSignaturesVerifyWhileQuayCachesReferrers(t *testing.T) {
	for name, askedEarly := range map[string]bool{"alone": false, "beside a scanner": true} {
		t.Run(name, func(t *testing.T) {
			w := newSigningWorld(t)
			far := w.beyond()
			caches := []*fixture.CachedReferrers{{AskedEarly: askedEarly}, {AskedEarly: askedEarly}}
			w.registry.Play(caches[0].Fault)
			far.registry.Play(caches[1].Fault)
			verified := mirror.Request{Key: w.options.SignKey.PublicKey}

			w.release("1.0.0")
			w.verifies()
			far.mirror(w.place(), far.place(), verified)
			far.verifies()
			far.writesNothing(func() { far.mirror(w.place(), far.place(), verified) })

			caches[1].Expire()
			far.verifies()
		})
	}
}

func TestAQuayThatRefusesSignaturesIsNamed(t *testing.T) {
	w := newSigningWorld(t)
	far := w.beyond()
	w.registry.Play(fixture.NoEmptyConfig)
	w.refuse("1.0.0", "Quay 3.12")

	w.registry.Play()
	w.release("1.0.0")
	far.registry.Play(fixture.NoEmptyConfig)
	_, err := far.tryMirror(t.Context(), w.place(), far.place(), mirror.Request{})
	expectError(t, err, "Quay 3.12")
}

func TestHarborMayServeOnlyWhatIsSigned(t *testing.T) {
	w := newSigningWorld(t)
	harbor, onward := w.beyond(), w.beyond()
	harbor.registry.Play(new(fixture.CachedReferrers).Fault, harbor.registry.SignedOnly)
	w.registry.Play(new(fixture.CachedReferrers).Fault, w.registry.SignedOnly)
	verified := mirror.Request{Key: w.options.SignKey.PublicKey}

	w.killAt(`^PUT .*\.sig$`, "1.0.0")
	w.release("1.0.0")
	w.verifies()
	harbor.mirror(w.place(), harbor.place(), verified)
	harbor.verifies()
	harbor.writesNothing(func() { harbor.mirror(w.place(), harbor.place(), verified) })

	// A registry that serves the .att tags must get them, though Harbor gives only the bundles.
	onward.mirror(harbor.place(), onward.place(), verified)
	onward.verifies()
	equal(t, "faults by another key", harbor.faults(harbor.place(), keyOf(t, "other").PublicKey),
		"unsigned sample:v1.0.0, unsigned sample-operator:v1.0.0, unsigned catalog")
}

func TestHarborsRefusalsAreNamed(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	unsigned, frozen := w.beyond(), w.beyond()
	unsigned.registry.Play(unsigned.registry.SignedOnly)
	_, err := unsigned.tryMirror(t.Context(), w.place(), unsigned.place(), mirror.Request{})
	expectError(t, err, "only signed images")

	frozen.registry.Play(frozen.registry.ImmutableInHarbor())
	frozen.mirror(w.place(), frozen.place(), mirror.Request{})
	w.registry.Play(w.registry.ImmutableInHarbor())
	w.refuse("<=1.1.0", `Exempt the tag "latest"`)

	w.registry.Play(w.registry.ImmutableInHarbor("latest"))
	w.release("<=1.1.0")
	_, err = frozen.tryMirror(t.Context(), w.place(), frozen.place(), mirror.Request{})
	expectError(t, err, "immutab", "latest")
}
