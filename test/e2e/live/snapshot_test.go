//go:build real

package live

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/test/harness"
)

const (
	gameNamespace = "default"
	// chartLabel is on all that the operator makes.
	chartLabel = "helm.sdk.operatorframework.io/chart"
)

var dryRun, forReal = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}, metav1.CreateOptions{}

// snapshot is what shows that a running release was disturbed: its pods, and the content of its Secrets.
type snapshot map[string]string

func (s *site) snapshot(t *testing.T) snapshot {
	t.Helper()
	seen := snapshot{}
	pods, err := s.Kube.CoreV1().Pods(s.Product.Namespace).List(t.Context(),
		metav1.ListOptions{LabelSelector: "app.kubernetes.io/name!=" + s.Product.Package})
	harness.Check(t, err)
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning {
			seen["pod "+pod.Name] = string(pod.UID)
		}
	}

	secrets, err := s.Kube.CoreV1().Secrets("").List(t.Context(), metav1.ListOptions{LabelSelector: chartLabel + ",owner!=helm"})
	harness.Check(t, err)
	for _, secret := range secrets.Items {
		for key, value := range secret.Data {
			seen["secret "+secret.Name+" "+key] = fmt.Sprintf("%.6x", sha256.Sum256(value))
		}
	}

	// These two count the changes of the spec, for .Release.Revision.
	delete(seen, "secret "+s.Product.Name+"-certificates revision")
	delete(seen, "secret "+s.Product.Name+"-certificates revision.inputs")

	if len(pods.Items) == 0 || len(secrets.Items) == 0 {
		t.Fatalf("there is too little to compare: %v", seen)
	}
	return seen
}

func (before snapshot) expectSame(t *testing.T, s *site) {
	t.Helper()
	after := s.snapshot(t)
	// The operator may note more in its own Secret, as long as it loses nothing.
	maps.DeleteFunc(after, func(key, _ string) bool { return s.isInKeptSecret(key) && before[key] == "" })

	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("pods rolled, or certificates changed (-before +after):\n%s", diff)
	}
}

func (s *site) isInKeptSecret(key string) bool {
	return strings.HasPrefix(key, "secret "+s.Product.Name+"-certificates ")
}

// games is a user's object of one of the chart's CRDs, as it was created.
type games struct {
	resource schema.GroupVersionResource
	created  *unstructured.Unstructured
}

func createGame(t *testing.T, c *harness.Cluster, resource schema.GroupVersionResource, game *unstructured.Unstructured) games {
	t.Helper()
	made := games{resource: resource}
	harness.Eventually(t, "the webhooks to admit "+game.GetKind(), func() (err error) {
		made.created, err = c.Dynamic.Resource(resource).Namespace(gameNamespace).Create(t.Context(), game, forReal)
		return err
	})
	return made
}

// expectGamesUntouched leaves out the status, which is the product's own to write.
func (s *site) expectGamesUntouched(t *testing.T) {
	t.Helper()
	created := s.games.created
	live, err := s.Dynamic.Resource(s.games.resource).Namespace(gameNamespace).Get(t.Context(), created.GetName(), metav1.GetOptions{})
	harness.Check(t, err)
	if live.GetUID() != created.GetUID() || live.GetGeneration() != created.GetGeneration() || live.GetDeletionTimestamp() != nil {
		t.Errorf("the %s was touched:\n%s", created.GetKind(), cmp.Diff(created, live))
	}
}
