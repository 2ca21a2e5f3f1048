//go:build real

package install

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// TestPublishedAPIs has the real API server judge our objects by the CRDs of OLM v1, OpenShift and the Prometheus
// Operator. None of their controllers runs.
func TestPublishedAPIs(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	registry := published(t).Registry
	c := harness.NewCluster(t)
	for _, api := range apiModules {
		for _, crd := range api.crds {
			c.Kubectl(t, "apply", "--server-side", "-f", harness.Scratch(filepath.Base(crd)))
		}
	}
	c.Kubectl(t, "wait", "--for=condition=Established", "--timeout=4m", "crds", "--all")
	file := filepath.Join(t.TempDir(), "objects.yaml")

	var running string
	step(t, "bundle-yaml applies with kubectl", func(t *testing.T) {
		export := []string{"export", "bundle-yaml", "--registry", registry, "--version", "1.60.0", "--output", file}
		run(t, c, 0, append(export, portable...)...)
		c.Kubectl(t, "apply", "--server-side", "-f", file)
		expectPortable(t, c)
		expectEqual(t, "the account's secrets", field(t, c, "serviceaccount/"+harness.Package, ".imagePullSecrets[*].name"), "robot")
		const replicas = ".spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.replicas"
		expectEqual(t, "a field of the schema", field(t, c, "crd/fleets.agones.dev", replicas+".type"), "integer")
		running = startGames(t, c)
	})

	step(t, "without the tool, a condition gives the command that grants the SCCs", func(t *testing.T) {
		c.CreateResource(t, c.Product.NewResource(t, "{}"))
		const resource, condition = "agones/" + harness.Name, `.status.conditions[?(@.type=="GrantsMissing")]`
		c.Kubectl(t, "wait", "-n", namespace, resource, "--for=condition=GrantsMissing", "--timeout=4m")

		_, command, _ := strings.Cut(field(t, c, resource, condition+".message"), "run: ")
		harness.Check(t, c.Try("bash", "-c", `oc() { kubectl "$@"; }; set -o pipefail; `+command))
		expectUsers(t, c, "services", "agones-system:agones-controller", "agones-system:agones-allocator", "agones-system:default")
		expectUsers(t, c, "game-servers", "default:agones-sdk")

		c.Kubectl(t, "annotate", "-n", namespace, resource, "helm.sdk.operatorframework.io/reconcile-period=5s")
		harness.Eventually(t, "the condition to go", func() error {
			if left := field(t, c, resource, condition) + field(t, c, resource, ".status.grants"); left != "" {
				return errors.New(left)
			}
			return nil
		})
		c.Kubectl(t, "delete", "securitycontextconstraints", "--all")
	})

	step(t, "OpenShift is detected", func(t *testing.T) {
		c.CreateNamespace(t, "games")
		run(t, c, 0, "install", "--monitoring", "--set", "gameservers.namespaces={default,games}")
		expectUsers(t, c, "services", "agones-system:agones-controller", "agones-system:agones-allocator", "agones-system:default")
		expectUsers(t, c, "game-servers", "default:agones-sdk", "games:agones-sdk")
		grantedUID := field(t, c, "securitycontextconstraints/agones-operator-services", ".runAsUser.uid")
		for name := range strings.FieldsSeq("agones-controller agones-extensions agones-allocator agones-ping") {
			pod := deployment(t, c, name).Spec.Template.Spec
			expectEqual(t, name+"'s UID", fmt.Sprint(*pod.Containers[0].SecurityContext.RunAsUser), grantedUID)
			if !slices.Contains([]string{"agones-controller", "agones-allocator", ""}, pod.ServiceAccountName) {
				t.Errorf("%s runs as %s, which has no grant", name, pod.ServiceAccountName)
			}
		}
		expectEqual(t, "host ports", field(t, c, "securitycontextconstraints", ".items[*].allowHostPorts"), "true false")
		run(t, c, 0, "install", "--set", "gameservers.namespaces={default}")
		expectUsers(t, c, "game-servers", "default:agones-sdk")
	})

	step(t, "the ServiceMonitor's token reads the metrics", func(t *testing.T) {
		const name = harness.Package + "-metrics"
		secret := field(t, c, "servicemonitor/"+name, ".spec.endpoints[0].authorization.credentials.name")
		metrics := scrape(t, c, secret)
		expressions := field(t, c, "prometheusrule/"+name, ".spec.groups[0].rules[*].expr")
		used := regexp.MustCompile(`controller_runtime_\w+`).FindString(expressions)
		if used == "" || !strings.Contains(metrics, "\n"+used+"{") {
			t.Errorf("the alert needs %q, which the operator does not export", used)
		}
		run(t, c, 0, "install", "--monitoring=false")
		left := c.Kubectl(t, "get", "servicemonitors,prometheusrules,secrets", "-n", namespace,
			"-l", "app.kubernetes.io/component=monitoring", "-o", "name")
		expectEqual(t, "what is left", left, "")
	})

	step(t, "monitoring that is forbidden is a warning", func(t *testing.T) {
		c.Put(t, "", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: installer},
			rules: [{resources: ["*"], verbs: ["*"],
			apiGroups: ["", apps, apiextensions.k8s.io, rbac.authorization.k8s.io, security.openshift.io, charts.agones.dev]}]}`)
		c.Kubectl(t, "create", "clusterrolebinding", "installer", "--clusterrole=installer", "--user=installer")
		expectInOrder(t, run(t, c, 0, "install", "--monitoring", "--as", "installer"), "Warning: --monitoring", "forbidden", "is running")
	})

	step(t, "uninstall does not wait for an operator that is gone", func(t *testing.T) {
		c.Kubectl(t, "delete", "-n", namespace, "deployment/"+harness.Package)
		expectInOrder(t, run(t, c, 1, "uninstall"), "it is not running. Bring it back with install")
		expectEqual(t, "the resource's deletion", field(t, c, "agones/"+harness.Name, ".metadata.deletionTimestamp"), "")
		back := []string{"install", "--via", "manifests", "--registry", registry}
		expectInOrder(t, run(t, c, 1, append(back, "--version", "1.59.0")...), "is at 1.60.0 and has no operator")
		run(t, c, 0, back...)
	})

	step(t, "the header's steps remove the operator safely", func(t *testing.T) {
		text, err := os.ReadFile(file)
		harness.Check(t, err)
		steps := regexp.MustCompile(`(?m)^#   kubectl (delete .*)$`).FindAllStringSubmatch(string(text), -1)
		expectEqual(t, "steps", len(steps), 2)
		c.Kubectl(t, strings.Fields(steps[0][1])...)
		c.Kubectl(t, strings.Fields(steps[1][1])...)
		harness.Check(t, harness.Gone(c.Kube.AppsV1().Deployments(namespace).Get(t.Context(), harness.Package, metav1.GetOptions{})))
		run(t, c, 0, "uninstall") // for the grants, which install added later
		expectRemoved(t, c, "securitycontextconstraints")
		expectEqual(t, "games", games(t, c), running)
	})

	step(t, "the debugger", func(t *testing.T) {
		// The fake kubelet runs no image from elsewhere, so no release can follow.
		const image = "registry.example.com/debug/agones:v1.60.0"
		harness.Eventually(t, "the operator's pod", func() error {
			printed := run(t, c, 1, "install", "--via", "manifests", "--registry", registry,
				"--debug", "--operator-image", image, "--global", "--timeout", "3s")
			return outputLacks(printed, "the operator has not deployed it")
		})
		container := deployment(t, c, harness.Package).Spec.Template.Spec.Containers[0]
		expectEqual(t, "image and program", []string{container.Image, container.Command[0]}, []string{image, "dlv"})
		expectEqual(t, "WATCH_NAMESPACE's source", variable(container, "WATCH_NAMESPACE").ValueFrom, nil)
		if container.LivenessProbe != nil || strings.Contains(fmt.Sprint(container.Args), "leader") {
			t.Errorf("a breakpoint would end it: probe %v, arguments %q", container.LivenessProbe, container.Args)
		}
		run(t, c, 0, "uninstall")
	})

	step(t, "the account that the install page gives OLM v1 can apply the bundle", func(t *testing.T) {
		page := fixture.ReadFile(t, harness.Checkout()+"/docs/install.md")
		script := regexp.MustCompile("(?s)```sh\n(kubectl create serviceaccount .*?)```").FindStringSubmatch(page)[1]
		harness.Check(t, c.Try("bash", "-ec", script))
		harness.Eventually(t, "its permissions", func() error {
			return c.Try("kubectl", "apply", "--server-side", "--force-conflicts", "-f", file, "--as", "system:serviceaccount:"+namespace+":installer")
		})
		c.Kubectl(t, "delete", "clusterrole,clusterrolebinding", "agones-installer")
		run(t, c, 0, "uninstall")
	})

	step(t, "OLM v1's preflight is run first", func(t *testing.T) {
		const extra = `[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/motto", "value": {"type": "string"}}]`
		c.Kubectl(t, "patch", "crd/fleets.agones.dev", "--type=json", "-p", extra)
		install := []string{"install", "--registry", registry, "--timeout", "1s"}
		expectInOrder(t, run(t, c, 1, install...), "fleets.agones.dev v1.spec.motto: field removed", "--waive-preflight 1.60.0")
		expectEqual(t, "catalogs", field(t, c, "clustercatalogs", ".items"), "[]")

		harness.Eventually(t, "the field to be stored", func() error {
			printed := c.Kubectl(t, "patch", "-n", "default", "fleet/simple-game-server", "--type=merge", "-p", `{"spec": {"motto": "gg"}}`, "-o", "json")
			return outputLacks(printed, `"motto": "gg"`)
		})
		expectInOrder(t, run(t, c, 1, append(install, "--waive-preflight", "1.60.0")...), "Fleet default/simple-game-server: spec.motto would be lost")

		c.Kubectl(t, "patch", "-n", "default", "fleet/simple-game-server", "--type=merge", "-p", `{"spec": {"motto": null}}`)
		c.Kubectl(t, "patch", "crd/fleets.agones.dev", "--type=json", "-p", strings.Replace(extra, "add", "remove", 1))
		running = games(t, c)
	})

	step(t, "OLM v1", func(t *testing.T) {
		expectInOrder(t, run(t, c, 2, "install", "--registry", registry, "--env", "A=b"), "--via olmv1 cannot carry --env")
		unanswered := run(t, c, 1, "install", "--registry", registry, "--timeout", "1s")
		expectInOrder(t, unanswered, "via olmv1", "OLM v1 has not picked up the ClusterCatalog")

		for _, more := range [][]string{
			{"--approval", "Automatic", "--service-account", "installer"},
			{"--version", "1.59.0", "--monitoring", "--cluster-type", "openshift"},
		} {
			args := append([]string{"install", "--via", "olmv1", "--registry", registry, "-o", "yaml"}, more...)
			objects := harness.Output(t, c.Command(harness.Binary(), args...))
			harness.Check(t, os.WriteFile(file, []byte(objects), 0o600))
			c.Kubectl(t, "apply", "--server-side", "--field-manager=agones-olm", "--validate=strict", "-f", file)
		}
		wanted := field(t, c, "clusterextension/"+harness.Package, ".spec.source.catalog['version','channels']")
		expectEqual(t, "the extension", wanted, `1.59.0 ["stable"]`)

		owner := `{"metadata": {"ownerReferences": [{"apiVersion": "olm.operatorframework.io/v1", "kind": "ClusterExtension", "name": %q, "uid": %q}]}}`
		uid := field(t, c, "clusterextension/"+harness.Package, ".metadata.uid")
		c.Kubectl(t, "patch", "crd/fleets.agones.dev", "--type=merge", "-p", fmt.Sprintf(owner, harness.Package, uid))
		expectInOrder(t, run(t, c, 1, "uninstall"), "OLM v1 deletes the CRDs that it owns", "objects: fleets (1). ")
		expectEqual(t, "the extension after a refusal", field(t, c, "clusterextensions", ".items[*].metadata.name"), harness.Package)
		expectEqual(t, "games", games(t, c), running)
		run(t, c, 0, "uninstall", "--delete-game-servers", "--yes")
		expectRemoved(t, c, "clusterextensions", "clustercatalogs", "securitycontextconstraints", "servicemonitors", "prometheusrules")
	})
}

// expectUsers asks the API server which of the likely accounts may use one of our SCCs.
func expectUsers(t *testing.T, c *harness.Cluster, scc string, want ...string) {
	t.Helper()
	harness.Eventually(t, "the users of "+scc, func() error {
		var errs []error
		for _, in := range []string{namespace, "default", "games"} {
			for _, account := range []string{harness.Package, "agones-controller", "agones-allocator", "agones-sdk", "default"} {
				allowed, err := mayUse(t, c, in, account, harness.Package+"-"+scc)
				if err != nil {
					return err
				}
				if allowed != slices.Contains(want, in+":"+account) {
					errs = append(errs, fmt.Errorf("%s:%s is allowed: %t", in, account, allowed))
				}
			}
		}
		return errors.Join(errs...)
	})
}

func mayUse(t *testing.T, c *harness.Cluster, in, account, scc string) (bool, error) {
	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:" + in + ":" + account,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: in,
			Verb:      "use",
			Group:     "security.openshift.io",
			Resource:  "securitycontextconstraints",
			Name:      scc,
		},
	}}

	answer, err := c.Kube.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), question, metav1.CreateOptions{})
	if err != nil {
		return false, err
	}
	return answer.Status.Allowed, nil
}

func scrape(t *testing.T, c *harness.Cluster, secretName string) (metrics string) {
	t.Helper()
	harness.Eventually(t, "the metrics", func() error {
		secret, err := c.Kube.CoreV1().Secrets(namespace).Get(t.Context(), secretName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		status, body := c.Operator(t).Scrape(t, string(secret.Data["token"]))
		if status != http.StatusOK {
			return errors.New(http.StatusText(status))
		}
		metrics = body
		return nil
	})
	return metrics
}
