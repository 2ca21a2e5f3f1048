package release_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var withOperands = mirror.Request{Operands: true}

// moveOperands has the chart take its server, its sidecar and its tools from these repositories, and fills them.
func (w *world) moveOperands(server, sidecar string) {
	const format = "images: {mirrors: [{source: registry.example.com/sample/lobby-server, mirror: %q}, " +
		"{source: registry.example.com/sample/lobby-sidecar, mirror: %q}, {source: registry.example.com/tools, mirror: %q}]}"
	tools := w.registry.Backdoor + "/tools"
	w.extra = fmt.Sprintf(format, server, sidecar, tools)

	for _, image := range []string{server + ":1.0.0", server + ":1.1.0", sidecar + ":1.0.0", sidecar + ":1.1.0", tools + "/kubectl:1.34"} {
		fixture.Base{Architectures: []string{"amd64"}, Files: map[string][]byte{"name": []byte(image)}}.Push(w.t, image)
	}
}

// pullsFromMirror fails unless the world's registries.conf leads a node to the very image. It returns where that is.
func (w *world) pullsFromMirror(repository, tag string) string {
	w.t.Helper()
	redirect := regexp.MustCompile(`"` + regexp.QuoteMeta(repository) + `"\s+\[\[registry.mirror\]\]\s+location = "(.*)"`)
	found := redirect.FindStringSubmatch(fixture.ReadFile(w.t, w.clusterFile("containers/registries.conf")))
	if found == nil {
		w.t.Fatalf("%s has no mirror", repository)
	}

	want, err := crane.Digest(repository + ":" + tag)
	fixture.Must(w.t, err)
	got, err := crane.Digest(found[1] + ":" + tag)
	fixture.Must(w.t, err)
	equal(w.t, "the copy of "+repository, got, want)
	return found[1]
}

func (w *world) verifyOperands(place registry.Place) error {
	_, err := w.project().Verify(w.t.Context(), place, nil, true)
	return err
}

func TestMirrorGivesEachOperandItsPlace(t *testing.T) {
	eachWay(t, func(t *testing.T, request mirror.Request) {
		w := newWorld(t)
		far, transfer, elsewhere := w.beyond(), folder(t), fixture.NewRegistry(t)
		// Without their hosts, both would also be the operator's repository.
		server, sidecar := w.registry.Backdoor+"/sample", elsewhere.Host+"/sample"
		w.moveOperands(server, sidecar)
		w.release("1.0.0")

		w.mirror(w.place(), transfer, withOperands)
		request.Operands = true
		far.mirror(transfer, far.place(), request)
		far.pullsFromMirror(server, "1.0.0")
		far.pullsFromMirror(sidecar, "1.0.0")

		(&world{t: t, registry: elsewhere}).switchOff()
		fixture.Must(t, far.verifyOperands(far.place()))
	})
}

func TestAMirrorWithOperandsGetsThoseOfEachNewVersion(t *testing.T) {
	w := newWorld(t)
	far, server := w.beyond(), w.registry.Backdoor+"/games/server"
	w.moveOperands(server, w.registry.Backdoor+"/games/sidecar")
	w.release("1.0.0")
	far.mirror(w.place(), far.place(), withOperands)

	w.release("<=1.1.0")
	far.mirror(w.place(), far.place(), mirror.Request{})
	far.pullsFromMirror(server, "1.1.0")
}

func TestAMirrorKeepsOperandsWhereItsNodesLookForThem(t *testing.T) {
	w := newWorld(t)
	far, server := w.beyond(), w.registry.Backdoor+"/games/server"
	w.moveOperands(server, w.registry.Backdoor+"/games/sidecar")
	w.release("1.0.0")
	far.mirror(w.place(), far.place(), mirror.Request{})
	for _, image := range []string{"games/server:1.0.0", "games/sidecar:1.0.0", "tools/kubectl:1.34"} {
		fixture.Must(t, crane.Copy(w.registry.Backdoor+"/"+image, far.ref(image)))
	}
	fixture.Must(t, far.verifyOperands(far.place()))

	w.release("<=1.1.0")
	far.mirror(w.place(), far.place(), withOperands)
	equal(t, "the place", far.pullsFromMirror(server, "1.1.0"), far.options.Registry+"/games/server")
}

func TestMirrorCreatesTheOperandsRepositoriesOnQuay(t *testing.T) {
	w := newWorld(t)
	w.moveOperands(w.registry.Backdoor+"/games/server", w.registry.Backdoor+"/games/sidecar")
	w.release("1.0.0")
	far, auth := w.beyond(), &fixture.Auth{Robot: "org+robot", Password: "secret"}
	far.login = registry.Credentials{Host: far.registry.Host, Username: auth.Robot, Password: auth.Password}
	far.registry.Play(auth.Fault)

	far.mirror(w.place(), far.place(), withOperands)
	fixture.Must(t, far.verifyOperands(far.place()))
}
