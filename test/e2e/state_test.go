//go:build real

package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// ofRelease selects what the usual resource's Helm release made.
var ofRelease = metav1.ListOptions{LabelSelector: "release=" + harness.Name}

// state is all that must stay as it is while nobody changes the resource.
type state struct {
	Revision int
	// ReplicaSets lists each Deployment's. A new one means that its pods rolled.
	ReplicaSets map[string][]string
	// Certificates maps SECRET/KEY to a digest, for each Secret that Agones's pods and clients read.
	Certificates map[string]string
}

// observe returns the state once the Deployment controller has caught up, and no Secret has an old CA beside the new.
func observe(t *testing.T, c *harness.Cluster) state {
	t.Helper()
	harness.Eventually(t, "the Deployment controller", func() error {
		for _, d := range deployments(t, c) {
			if d.Status.ObservedGeneration != d.Generation {
				return fmt.Errorf("it has not seen %s", d.Name)
			}
		}
		return nil
	})
	harness.Eventually(t, "the old CAs to go", func() error {
		stored, err := c.Kube.CoreV1().Secrets("").List(t.Context(), ofRelease)
		if err != nil {
			return err
		}
		for _, s := range stored.Items {
			if metav1.HasAnnotation(s.ObjectMeta, "agones-olm/old-ca-for-pods") {
				return fmt.Errorf("%s has one", s.Name)
			}
		}
		return nil
	})
	return state{Revision: deployedRevision(t, c), ReplicaSets: replicaSets(t, c), Certificates: certificates(t, c)}
}

func deployedRevision(t *testing.T, c *harness.Cluster) int {
	t.Helper()
	deployed := metav1.ListOptions{LabelSelector: "owner=helm,status=deployed,name=" + harness.Name}
	stored, err := c.Kube.CoreV1().Secrets(namespace).List(t.Context(), deployed)
	harness.Check(t, err)

	latest := 0
	for _, release := range stored.Items {
		revision, err := strconv.Atoi(release.Labels["version"])
		harness.Check(t, err)
		latest = max(latest, revision)
	}
	return latest
}

func replicaSets(t *testing.T, c *harness.Cluster) map[string][]string {
	t.Helper()
	sets, err := c.Kube.AppsV1().ReplicaSets(namespace).List(t.Context(), ofRelease)
	harness.Check(t, err)

	byOwner := map[string][]string{}
	for _, set := range sets.Items {
		owner := strings.TrimSuffix(set.Name, "-"+set.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
		byOwner[owner] = append(byOwner[owner], set.Name)
	}
	return byOwner
}

func certificates(t *testing.T, c *harness.Cluster) map[string]string {
	t.Helper()
	secrets, err := c.Kube.CoreV1().Secrets("").List(t.Context(), ofRelease)
	harness.Check(t, err)

	digests := map[string]string{}
	for _, secret := range secrets.Items {
		for key, value := range secret.Data {
			digests[secret.Name+"/"+key] += fmt.Sprintf("%.6x", sha256.Sum256(value))
		}
	}
	return digests
}

// change is the difference between two states.
type change struct {
	Revisions        int
	Rolled, Reissued []string
}

// expect waits for exactly the wanted change, checks that a further reconcile adds nothing, and moves s on.
func (s *state) expect(t *testing.T, c *harness.Cluster, want change) {
	t.Helper()
	harness.Eventually(t, "the change", func() error { return s.differsBy(observe(t, c), want) })

	c.AwaitReconciles(t, 1)
	after := observe(t, c)
	harness.Check(t, s.differsBy(after, want))
	*s = after
}

func (s *state) differsBy(after state, want change) error {
	if s.Revision == 0 || len(s.ReplicaSets) == 0 {
		return fmt.Errorf("nothing was installed to compare with: %+v", s)
	}

	got := change{
		Revisions: after.Revision - s.Revision,
		Rolled:    differing(s.ReplicaSets, after.ReplicaSets),
		Reissued:  differing(s.Certificates, after.Certificates),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("the wrong things changed (-want +got):\n%s", diff)
	}
	return nil
}

func differing[V any](before, after map[string]V) (keys []string) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !cmp.Equal(before[key], after[key]) {
			keys = append(keys, key)
		}
	}
	return keys
}

func deployments(t *testing.T, c *harness.Cluster) []appsv1.Deployment {
	t.Helper()
	list, err := c.Kube.AppsV1().Deployments(namespace).List(t.Context(), ofRelease)
	harness.Check(t, err)
	return list.Items
}

func deployment(t *testing.T, c *harness.Cluster, name string) *appsv1.Deployment {
	t.Helper()
	d, err := c.Kube.AppsV1().Deployments(namespace).Get(t.Context(), name, metav1.GetOptions{})
	harness.Check(t, err)
	return d
}

func secret(t *testing.T, c *harness.Cluster, name string) *corev1.Secret {
	t.Helper()
	s, err := c.Kube.CoreV1().Secrets(namespace).Get(t.Context(), name, metav1.GetOptions{})
	harness.Check(t, err)
	return s
}

func expectReplicas(t *testing.T, c *harness.Cluster, name string, want int32) {
	t.Helper()
	if got := *deployment(t, c, name).Spec.Replicas; got != want {
		t.Errorf("%s has %d replicas, want %d", name, got, want)
	}
}

func expectNothingForbidden(t *testing.T, c *harness.Cluster) {
	t.Helper()
	for line := range strings.Lines(c.OperatorLog()) {
		if strings.Contains(line, "forbidden") {
			t.Fatalf("the operator lacks a permission: %.1000s", line)
		}
	}
}
