//go:build real

package install

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/harness"
)

// awaitOffer waits until the plans that need approval are those of the given versions.
func awaitOffer(t *testing.T, c *harness.Cluster, versions ...string) {
	t.Helper()
	harness.Eventually(t, fmt.Sprintf("OLM to offer %q", versions), func() error {
		plans, err := harness.List[v1alpha1.InstallPlan](c, harness.InstallPlans, namespace)
		var offered []string
		for _, plan := range plans {
			if !plan.Spec.Approved {
				offered = append(offered, strings.TrimPrefix(plan.Spec.ClusterServiceVersionNames[0], harness.Agones.CSVName("")))
			}
		}
		if !slices.Equal(offered, versions) {
			return errors.Join(err, fmt.Errorf("it offers %q", offered))
		}
		return err
	})
}

func TestOLM(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	// This release grows during the test, so it is not the shared one.
	project, registry := t.TempDir(), harness.Registry(t)+"/growing"
	release := func(t *testing.T, versions string, more ...string) {
		args := []string{
			"-C", project, "release", "--repo", harness.Shared("agones-charts"), "--versions", versions,
			"--registry", registry, "--platform", "linux/" + runtime.GOARCH,
		}
		harness.Output(t, exec.Command(harness.Binary(), append(args, more...)...))
	}
	release(t, "1.51.0 || 1.52.0")
	c := harness.NewCluster(t)
	c.StartOLM(t)
	const subscription = "subscriptions/" + harness.Package

	step(t, "an option that OLM cannot carry changes nothing", func(t *testing.T) {
		expectInOrder(t, run(t, c, 2, "install", "--registry", registry, "--metrics-port", "9000"), "--via olm cannot carry --metrics-port")
		harness.Check(t, harness.Gone(c.Kube.CoreV1().Namespaces().Get(t.Context(), namespace, metav1.GetOptions{})))
	})

	step(t, "install", func(t *testing.T) {
		args := []string{"install", "--registry", registry, "--version", "1.51.0", "--set", "agones.ping.install=false"}
		printed := run(t, c, 0, append(args, portable...)...)
		expectInOrder(t, printed, "via olm", "OLM serves the catalog", "channel stable", "Approved", "Rolled out agones 1.51.0")
		expectPortable(t, c)
		expectEqual(t, "approval", field(t, c, subscription, ".spec.installPlanApproval"), "Manual")
		awaitOffer(t, c, "1.52.0")
	})

	step(t, "the catalog's pod passes restricted Pod Security", func(t *testing.T) {
		c.Put(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
		made, err := c.CatalogPod(namespace, harness.Package+"-catalog")
		harness.Check(t, err)
		expectEqual(t, "what copies the catalog out", made.Spec.InitContainers, nil)
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "catalog"}, Spec: made.Spec}
		if pod.Spec.ServiceAccountName == harness.Package {
			t.Error("it has the operator's permissions")
		}
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
		harness.Eventually(t, "admission", func() error {
			_, err := c.Kube.CoreV1().Pods("strict").Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return err
		})
	})

	step(t, "a change of channel withdraws the old one's plan", func(t *testing.T) {
		run(t, c, 0, "install", "--channel", "stable-v1.51")
		awaitOffer(t, c)
		run(t, c, 0, "install", "--channel", "stable")
		awaitOffer(t, c, "1.52.0")
	})

	// The plan for 1.52.0 still waits, and OLM's catalog pod has never heard of the new versions.
	release(t, "1.52.2 || 1.53.0")
	step(t, "a version that OLM would pass is refused", func(t *testing.T) {
		expectInOrder(t, run(t, c, 1, "install", "--version", "1.52.0"), "from 1.51.0 straight to 1.52.2")
	})

	step(t, "an upgrade waits for each hop's release", func(t *testing.T) {
		expectInOrder(t, run(t, c, 0, "install", "--version", "1.53.0"),
			"InstallPlan for "+harness.Agones.CSVName("1.52.2"), "Rolled out agones 1.52.2",
			"InstallPlan for "+harness.Agones.CSVName("1.53.0"), "Rolled out agones 1.53.0")
		expectPortable(t, c)
		expectEqual(t, "an earlier value", field(t, c, "agones/"+harness.Name, ".spec.agones.ping.install"), "false")
		awaitOffer(t, c)
	})

	step(t, "options change in place", func(t *testing.T) {
		printed := run(t, c, 0, "install", "--reset-options", "--global", "--approval", "Automatic", "--channel", "stable-v1.53")
		expectInOrder(t, printed, "Warning: with --global")
		pod := deployment(t, c, harness.Package).Spec.Template.Spec
		expectEqual(t, "WATCH_NAMESPACE", variable(pod.Containers[0], "WATCH_NAMESPACE"), &corev1.EnvVar{Name: "WATCH_NAMESPACE"})
		expectEqual(t, "nodeSelector", pod.NodeSelector, map[string]string{"kubernetes.io/os": "linux"})
		expectEqual(t, "the Subscription", field(t, c, subscription, ".spec['channel','installPlanApproval']"), "stable-v1.53 Automatic")
		expectInOrder(t, run(t, c, 1, "install", "--via", "manifests"), "is installed via olm")
	})

	step(t, "uninstall keeps the CRDs", func(t *testing.T) {
		run(t, c, 0, "uninstall")
		expectRemoved(t, c, "agones", "subscriptions", "clusterserviceversions", "catalogsources", "operatorgroups")
		expectEqual(t, "CRDs", strings.Count(c.Kubectl(t, "get", "crds", "-o", "name"), ".agones.dev"), 6)
	})

	step(t, "an OperatorGroup that exists is used, and stays", func(t *testing.T) {
		running := startGames(t, c)
		const group = "{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: theirs}, spec: {targetNamespaces: [%s]}}"
		c.Put(t, namespace, fmt.Sprintf(group, "default"))
		expectInOrder(t, run(t, c, 1, "install", "--registry", registry), "theirs targets default")
		c.Put(t, namespace, fmt.Sprintf(group, ""))
		expectInOrder(t, run(t, c, 0, "install", "--registry", registry), "Rolled out agones 1.53.0")
		run(t, c, 0, "uninstall")
		expectEqual(t, "OperatorGroups", field(t, c, "operatorgroups", ".items[*].metadata.name"), "theirs")
		expectEqual(t, "games", games(t, c), running)
	})

	step(t, "OLM takes the place of bundle.yaml", func(t *testing.T) {
		run(t, c, 0, "install", "--via", "manifests", "--registry", registry, "--version", "1.52.2")
		before := field(t, c, "deployment/agones-controller", ".metadata['uid','generation']")
		expectInOrder(t, run(t, c, 2, "install", "--via", "olm", "--version", "1.53.0"), "at the version that it has, 1.52.2")

		expectInOrder(t, run(t, c, 0, "install", "--via", "olm"), "its release carries on", "Approved", "Rolled out agones 1.52.2")
		expectEqual(t, "Agones's controller", field(t, c, "deployment/agones-controller", ".metadata['uid','generation']"), before)
		run(t, c, 0, "uninstall")
	})

	step(t, "the cluster's opm serves a catalog that has only files", func(t *testing.T) {
		release(t, "1.53.0", "--catalog-base", "scratch")
		expectInOrder(t, run(t, c, 0, "install", "--registry", registry), "Rolled out agones 1.53.0")
		expectEqual(t, "catalogDir", field(t, c, "catalogsources", ".items[*].spec.grpcPodConfig.extractContent.catalogDir"), "/configs")
	})
}
