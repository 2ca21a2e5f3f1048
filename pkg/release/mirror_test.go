package release_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// beyond is a world with an empty registry of its own.
func (w *world) beyond() *world {
	far := &world{t: w.t, registry: fixture.NewRegistry(w.t), dir: w.t.TempDir(), tool: w.tool, options: w.options}
	far.options.Registry = far.registry.Host + "/org"
	return far
}

func (w *world) switchOff() {
	w.registry.Play(func(answer http.ResponseWriter, request *http.Request) bool {
		w.t.Errorf("the source was asked for %s", request.URL)
		return fixture.Refuse(answer, http.StatusForbidden, "DENIED", "switched off")
	})
}

func folder(t *testing.T) registry.Place {
	return registry.Place{Namespace: registry.LayoutHost, Folder: filepath.Join(t.TempDir(), "transfer")}
}

func (w *world) tryMirror(ctx context.Context, from, to registry.Place, request mirror.Request) (*release.Mirroring, error) {
	request.Source, request.Destination = from, to
	return w.project().Mirror(ctx, request, filepath.Join(w.dir, "cluster"))
}

func (w *world) mirror(from, to registry.Place, request mirror.Request) *release.Mirroring {
	w.t.Helper()
	done, err := w.tryMirror(w.t.Context(), from, to, request)
	fixture.Must(w.t, err)
	return done
}

func TestMirrorThroughAFolderIsByteForByte(t *testing.T) {
	w := newSigningWorld(t)
	w.release("<=1.1.1")
	far, transfer := w.beyond(), folder(t)
	verified := mirror.Request{Key: w.options.SignKey.PublicKey}

	w.mirror(w.place(), transfer, mirror.Request{DryRun: true})
	_, err := os.Stat(transfer.Folder)
	equal(t, "a dry run made no folder", os.IsNotExist(err), true)
	equal(t, "copied", len(w.mirror(w.place(), transfer, verified).Copied), 7)
	equal(t, "copied again", len(w.mirror(w.place(), transfer, verified).Copied), 0)

	w.switchOff()
	far.killEach(20, func(ctx context.Context) error {
		_, err := far.tryMirror(ctx, transfer, far.place(), verified)
		return err
	})
	equal(t, "tags", far.tags(), w.tags())
	far.writesNothing(func() { far.mirror(transfer, far.place(), verified) })
	far.verifies()
	expectIn(t, fixture.ReadFile(t, far.dir+"/cluster/containers/registries.conf"),
		fmt.Sprintf("location = %q\n\n[[registry.mirror]]\nlocation = %q", w.options.Registry+"/sample", far.options.Registry+"/sample"))

	available, err := far.project().Available(t.Context(), far.options.Registry, nil)
	fixture.Must(t, err)
	head, _, err := available.Choose(nil, "")
	fixture.Must(t, err)
	found, err := available.Bundle(t.Context(), head)
	fixture.Must(t, err)
	expectIn(t, found.CSV.Annotations["containerImage"], far.options.Registry+"/sample@")
	fixture.Must(t, far.project().VerifyAvailable(t.Context(), available, verified.Key))
	expectError(t, far.project().VerifyAvailable(t.Context(), available, keyOf(t, "other").PublicKey), "nothing was installed", "unsigned")
}

func TestADamagedFolderIsNamedAndRepaired(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	far, transfer := w.beyond(), folder(t)
	w.mirror(w.place(), transfer, mirror.Request{})

	manifest, err := fixture.Pull(t, w.ref("sample:v1.0.0"), "amd64").Manifest()
	fixture.Must(t, err)
	blob := filepath.Join(transfer.Folder, "blobs/sha256", manifest.Layers[1].Digest.Hex)
	fixture.WriteFile(t, blob, strings.Repeat("x", int(manifest.Layers[1].Size)))
	equal(t, "faults", w.faults(transfer, nil), "changed sample:v1.0.0")
	_, err = far.tryMirror(t.Context(), transfer, far.place(), mirror.Request{})
	expectError(t, err, "does not have its digest")
	equal(t, "latest", far.tags()[latest], "")

	w.mirror(w.place(), transfer, mirror.Request{})
	equal(t, "faults afterwards", w.faults(transfer, nil), "")

	mine := folder(t)
	fixture.WriteFile(t, mine.Folder+"/notes.txt", "mine")
	_, err = w.tryMirror(t.Context(), w.place(), mine, mirror.Request{})
	expectError(t, err, "neither empty nor an OCI layout", "notes.txt")
}

func TestATrimmedMirrorKeepsAValidGraph(t *testing.T) {
	w := newSigningWorld(t)
	w.release("")
	far := w.beyond()
	request := mirror.Request{Key: w.options.SignKey.PublicKey, Versions: rangeOf(t, "1.0.0")}

	_, err := far.tryMirror(t.Context(), w.place(), far.place(), request)
	expectError(t, err, "give --sign-key")
	far.options.SignKey = keyOf(t, "other")
	request.SignKey = far.options.SignKey
	far.mirror(w.place(), far.place(), request)
	equal(t, "stable", far.channels()["stable"], "1.0.0")

	request.Versions = rangeOf(t, "1.2.0")
	equal(t, "steps", fmt.Sprint(far.mirror(w.place(), far.place(), request).Hops), "[1.1.1]")
	equal(t, "from the build that was there", far.walk("stable", "1.0.0"), "1.1.1 1.2.0")
	equal(t, "an operator outside the range", far.tags()["sample:v1.1.0"], "")
	far.verifies()
	equal(t, "faults by the publisher's key", far.faults(far.place(), request.Key), "unsigned catalog")
	far.writesNothing(func() { far.mirror(w.place(), far.place(), request) })

	_, err = far.elsewhere().tryMirror(t.Context(), w.place(), far.place(), mirror.Request{Versions: request.Versions})
	expectError(t, err, "is signed, clusters may require that")
}

func TestATrimmedMirrorDoesNotEndInADeprecatedBuild(t *testing.T) {
	w := newWorld(t)
	w.release("")
	w.extra = "catalog: {deprecations: [{version: 1.1.0, message: Slow.}]}"
	w.release("")
	far := w.beyond()
	done := far.mirror(w.place(), far.place(), mirror.Request{Versions: rangeOf(t, "<=1.1.0")})
	equal(t, "steps", fmt.Sprint(done.Hops), "[1.1.1]")
	equal(t, "deprecations", far.deprecations(), ".v1.1.0 Slow.")
}

func TestAMirrorFollowsWithdrawalsAndNeverGoesBack(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.1")
	far, stale := w.beyond(), folder(t)
	w.mirror(w.place(), stale, mirror.Request{})
	w.withdraw("1.1.0")
	far.mirror(w.place(), far.place(), mirror.Request{})
	equal(t, "stable", far.channels()["stable"], "1.0.0 1.1.1")

	_, err := far.tryMirror(t.Context(), stale, far.place(), mirror.Request{})
	expectError(t, err, "is older than")
	w.undo("1.1.0")
	w.release("")
	far.mirror(w.place(), far.place(), mirror.Request{})
	equal(t, "stable afterwards", far.channels()["stable"], "1.0.0 1.1.0 1.1.1 1.2.0")
	_, err = far.tryMirror(t.Context(), stale, far.place(), mirror.Request{})
	expectError(t, err, "has 1.2.0, which")
}

func TestPromotionNamesNothingOfTheSource(t *testing.T) {
	staging := newSigningWorld(t)
	staging.release("<=1.1.1")
	production := staging.beyond()
	production.options.SignKey = keyOf(t, "other")
	request := mirror.Request{Rewrite: true, SignKey: production.options.SignKey}

	production.writesNothing(func() {
		_, err := production.tryMirror(t.Context(), staging.place(), production.place(), request)
		expectError(t, err, "unsigned", "the source's own --key")
	})
	request.Key = staging.options.SignKey.PublicKey
	production.mirror(staging.place(), production.place(), request)
	production.verifies()
	production.resolves()
	equal(t, "the operator", production.tags()["sample:v1.1.1"], staging.tags()["sample:v1.1.1"])
	production.writesNothing(func() { production.mirror(staging.place(), production.place(), request) })

	// What production has withdrawn stays out.
	production.withdraw("1.1.0")
	staging.release("")
	production.mirror(staging.place(), production.place(), request)
	equal(t, "stable", production.channels()["stable"], "1.0.0 1.1.1 1.2.0")
	production.undo("1.1.0")
	production.verifies()

	everything := folder(t)
	production.mirror(production.place(), everything, mirror.Request{})
	files, err := fileset.ReadDir(everything.Folder)
	fixture.Must(t, err)
	for tag := range production.tags() {
		if !strings.Contains(tag, ":sha256-") {
			files[tag] = fmt.Append(nil, fixture.Files(t, fixture.Pull(t, production.ref(tag), "amd64")))
		}
	}
	for name, data := range files {
		if strings.Contains(string(data), staging.registry.Host) {
			t.Errorf("%s names the source", name)
		}
	}

	_, err = production.tryMirror(t.Context(), staging.place(), production.place(), mirror.Request{Key: request.Key, SignKey: request.SignKey})
	expectError(t, err, "either a plain mirror or a --rewrite")
}

func TestAVersionsTagInTheDestinationNeverMoves(t *testing.T) {
	w := newWorld(t)
	w.release("<=1.1.0")
	far := w.beyond()
	fixture.Must(t, crane.Copy(w.ref("sample:v1.0.0"), far.ref("sample:v1.1.0")))
	far.writesNothing(func() {
		_, err := far.tryMirror(t.Context(), w.place(), far.place(), mirror.Request{})
		expectError(t, err, "sample:v1.1.0 holds another image")
	})
}
