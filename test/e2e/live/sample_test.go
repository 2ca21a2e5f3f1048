//go:build real

package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
	"github.com/agones-operator/agones-olm/test/sample"
)

const sampleImages = "registry.example.com/sample"

var (
	lobbies = schema.GroupVersionResource{Group: "games.example.com", Version: "v1", Resource: "lobbies"}

	publishSample sync.Once
)

func sampleSubject(t *testing.T) subject {
	s := subject{
		Product: harness.Sample,
		charts:  harness.Scratch("sample"),
		older:   "1.3.0", newer: "1.4.0",
		mirrors: map[string]string{sampleImages: harness.Registry(t) + "/sample"},
		values:  config.Values{},
		paths: valuePaths{
			replicas: "replicas", annotations: "podAnnotations", optional: "metrics.enabled", crds: "crds.install",
			spoilt: "webhook.timeoutSeconds", spoiltValue: 99, refusal: "between 1 and 30 seconds",
			crashing: "image.server.name", crashingValue: "mistyped", crashes: "lobby-server",
		},
		packagedKeys: config.Values{}.With("tls.generate", false).With("crds.cleanupOnDelete", false),
		server:       "lobby-server", webhook: "lobby", optionalService: "lobby-metrics",
		aggregatedAPI: "/apis/matches.games.example.com/v1",
		admit:         admitLobby, createGames: createLobby, play: startEcho,
	}

	publishSample.Do(func() {
		packaged, key := selfSigned(t, &site{Cluster: &harness.Cluster{Product: s.Product}})
		archives := map[string][]byte{}
		var images []string
		for _, version := range []string{s.older, s.newer} {
			archives[version] = sample.Chart(t, version).With("certs/server.crt", packaged).With("certs/server.key", key).Archive(t)
			images = append(images, s.mirrors[sampleImages]+"/lobby-server:"+version)
		}
		harness.Check(t, os.MkdirAll(s.charts, 0o755))
		fixture.WriteRepository(t, s.charts, s.Name, archives)

		lobby := harness.Build(t, "./test/sample/lobby")
		harness.Check(t, harness.PushProgram(lobby, "lobby", []string{"/lobby"}, images...))
	})
	return s
}

func newLobby(name string, players int64) *unstructured.Unstructured {
	lobby := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"players": players}}}
	lobby.SetGroupVersionKind(lobbies.GroupVersion().WithKind("Lobby"))
	lobby.SetName(name)
	return lobby
}

func admitLobby(ctx context.Context, c *harness.Cluster, valid bool) error {
	lobby := newLobby("trial", 1)
	if valid {
		lobby = newLobby("trial", 8)
	}
	_, err := c.Dynamic.Resource(lobbies).Namespace(gameNamespace).Create(ctx, lobby, dryRun)
	return err
}

func createLobby(t *testing.T, c *harness.Cluster) games {
	return createGame(t, c, lobbies, newLobby("live", 8))
}

func startEcho(t *testing.T, c *harness.Cluster) (address string) {
	const hostPort = 7001
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "game"},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "game", Image: sampleImages + "/lobby-server:1.3.0", Args: []string{"echo"},
			Ports: []corev1.ContainerPort{{ContainerPort: 7654, HostPort: hostPort, Protocol: corev1.ProtocolUDP}},
		}}},
	}
	pods := c.Kube.CoreV1().Pods(gameNamespace)
	_, err := pods.Create(t.Context(), pod, metav1.CreateOptions{})
	harness.Check(t, err)

	harness.Eventually(t, "the game", func() error {
		running, err := pods.Get(t.Context(), pod.Name, metav1.GetOptions{})
		if err != nil || running.Status.Phase != corev1.PodRunning {
			return errors.Join(err, errors.New("its pod does not run"))
		}
		address = fmt.Sprintf("%s:%d", running.Status.HostIP, hostPort)
		return ping(address)
	})
	return address
}
