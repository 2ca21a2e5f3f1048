package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func (w *world) clusterFile(name string) string { return filepath.Join(w.dir, "cluster", name) }

func TestMirrorLeavesFilesThatItDidNotWrite(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	far := w.beyond()
	own := []string{"catalogsource.yaml", "containers/policy.json", "notes.txt"}
	for _, name := range own {
		fixture.WriteFile(t, far.clusterFile(name), "mine")
	}

	done := far.mirror(w.place(), far.place(), mirror.Request{})
	expectIn(t, done.Warnings, "catalogsource.yaml.new")
	expectIn(t, fixture.ReadFile(t, far.clusterFile("catalogsource.yaml.new")), "kind: CatalogSource")

	// An edit makes a file the user's. The others follow the next run, which needs no redirection.
	own = append(own, "clustercatalog.yaml", "containers/registries.conf")
	fixture.WriteFile(t, far.clusterFile(own[3]), "mine")
	fixture.WriteFile(t, far.clusterFile(own[4]), "mine")
	far.mirror(w.place(), registry.Place{Namespace: far.registry.Host + "/other"}, mirror.Request{Rewrite: true})
	for _, name := range own {
		equal(t, name, fixture.ReadFile(t, far.clusterFile(name)), "mine")
	}
	expectIn(t, fixture.ReadFile(t, far.clusterFile("catalogsource.yaml.new")), "/other/")
	_, err := os.Stat(far.clusterFile("openshift/imagedigestmirrorset.yaml"))
	equal(t, "a file that is no longer needed is gone", os.IsNotExist(err), true)
}

func TestMirrorRemembersItsKey(t *testing.T) {
	w := newSigningWorld(t)
	w.release("1.0.0")
	far := w.beyond()
	far.mirror(w.place(), far.place(), mirror.Request{Key: w.options.SignKey.PublicKey})
	far.mirror(w.place(), far.place(), mirror.Request{})
	expectIn(t, fixture.ReadFile(t, far.clusterFile("containers/policy.json")), "sigstoreSigned")

	other := w.beyond()
	fixture.Base{Architectures: both}.Push(t, other.base("runtime"))
	other.options.SignKey = keyOf(t, "other")
	other.mirror(w.place(), other.place(), mirror.Request{Key: w.options.SignKey.PublicKey, SignKey: other.options.SignKey})
	other.release("<=1.1.0")
	far.refuseMirror(other.place(), mirror.Request{}, "unsigned")
}

func TestMirrorRepairsTheMarkerThatAFullDiskLeftEmpty(t *testing.T) {
	w := newWorld(t)
	w.release("1.0.0")
	transfer := folder(t)
	marker := filepath.Join(transfer.Folder, "oci-layout")

	for range 2 {
		fixture.WriteFile(t, marker, "")
		w.mirror(w.place(), transfer, mirror.Request{})
		equal(t, "oci-layout", fixture.ReadFile(t, marker), `{"imageLayoutVersion":"1.0.0"}`)
	}
	fixture.WriteFile(t, marker, `{"imageLay`)
	equal(t, "faults", w.faults(transfer, nil), "unreadable ")

	killed := folder(t)
	fixture.WriteFile(t, killed.Folder+"/.blob-1", "")
	w.mirror(w.place(), killed, mirror.Request{})
}

func TestMirrorToABareHostGivesOpenShiftValidPrefixes(t *testing.T) {
	w := newSigningWorld(t)
	w.release("1.0.0")
	far := w.beyond()
	far.mirror(w.place(), registry.Place{Namespace: far.registry.Host}, mirror.Request{Key: w.options.SignKey.PublicKey})

	policy := fixture.ReadFile(t, far.clusterFile("openshift/clusterimagepolicy.yaml"))
	expectIn(t, policy, "OpenShift 4.20", fmt.Sprintf("prefix: %q\n        signedPrefix: %q", far.registry.Host+"/sample", w.options.Registry+"/sample"))
	if strings.Contains(policy, fmt.Sprintf("%q", far.registry.Host)) {
		t.Errorf("OpenShift would take the port for a tag:\n%s", policy)
	}
	expectIn(t, fixture.ReadFile(t, far.clusterFile("openshift/imagedigestmirrorset.yaml")), "OpenShift 4.13")
}
