//go:build real

package parity

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/harness"
)

// helm is the real program. It has a ServiceAccount of its own, by which the audit log tells its writes apart.
type helm struct {
	*harness.Cluster
	repository, token string
	replace           bool
	// hooks has each object that Helm has taken for a hook, such as jobs/migrate, with no random suffix.
	hooks map[string]bool
}

const helmAccount = "helm"

func newHelm(t *testing.T, c *harness.Cluster, repository string, replace bool) *helm {
	t.Helper()
	namespace := c.Product.Namespace
	c.CreateNamespace(t, namespace)
	c.Put(t, namespace, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: "+helmAccount+"}}")
	c.Kubectl(t, "create", "clusterrolebinding", "helm-"+namespace, "--clusterrole=cluster-admin", "--serviceaccount="+namespace+":"+helmAccount)

	token, err := c.Token(t.Context(), namespace, helmAccount)
	harness.Check(t, err)
	return &helm{Cluster: c, repository: repository, token: token, replace: replace, hooks: map[string]bool{}}
}

func (h *helm) command(args ...string) *exec.Cmd {
	cmd := h.Command("helm", args...)
	cmd.Env = append(cmd.Env, "HELM_NAMESPACE="+h.Product.Namespace, "HELM_KUBETOKEN="+h.token)
	return cmd
}

func (h *helm) upgradeCommand(version, values string) *exec.Cmd {
	archive := filepath.Join(h.repository, h.Product.Name+"-"+version+".tgz")
	cmd := h.command("upgrade", "--install", h.Product.Name, archive, "--reset-values", "--values", "-")
	if h.replace {
		cmd.Args = append(cmd.Args, "--server-side=false", "--force-replace")
	}
	cmd.Stdin = strings.NewReader(values)
	return cmd
}

func (h *helm) apply(t *testing.T, version, values string) {
	t.Helper()
	harness.Output(t, h.upgradeCommand(version, values))

	for document := range strings.SplitSeq(harness.Output(t, h.command("get", "hooks", h.Product.Name)), "---\n") {
		var hook metav1.PartialObjectMetadata
		harness.Check(t, yaml.Unmarshal([]byte(document), &hook))
		resource, _ := meta.UnsafeGuessKindToResource(hook.GroupVersionKind())
		h.hooks[withoutRandomSuffix(harness.Ref{Resource: resource, Name: hook.Name}.String())] = true
	}
}

func (h *helm) remove(t *testing.T) {
	t.Helper()
	harness.Output(t, h.command("uninstall", h.Product.Name))
}

// Helm acts only when it is run.
func (*helm) restart(*testing.T) {}
func (*helm) catchUp(*testing.T) {}

func (h *helm) writes(t *testing.T) []harness.Write {
	return h.WritesBy(t, h.Product.Namespace, helmAccount)
}

// operator is the published bundle, with exactly the permissions of its CSV.
type operator struct {
	*harness.Cluster
	release harness.Release
	// version is the one that runs.
	version string
}

// newOperator creates the resource's CRD at once, and then waits for the test's turn.
func newOperator(t *testing.T, c *harness.Cluster, release harness.Release) *operator {
	t.Helper()
	for _, crd := range release.Bundle(t, "1.0.0").CRDs {
		if crd.Spec.Group == c.Product.Resources.Group {
			c.PutCRDs(t, crd)
		}
	}
	awaitTurn(t)

	t.Cleanup(func() {
		c.Kubectl(t, "delete", "deployment", c.Product.Package, "--namespace", c.Product.Namespace, "--ignore-not-found")
	})
	return &operator{Cluster: c, release: release}
}

func (o *operator) apply(t *testing.T, version, values string) {
	t.Helper()
	o.start(t, version)
	o.setSpec(t, values)
	o.AwaitReady(t, version)
}

func (o *operator) start(t *testing.T, version string) {
	t.Helper()
	if version != o.version {
		o.InstallBundle(t, o.release.Bundle(t, version))
		o.version = version
	}
}

func (o *operator) setSpec(t *testing.T, values string) {
	t.Helper()
	if harness.Gone(o.Resource()) == nil {
		o.CreateResource(t, o.Product.NewResource(t, values))
		return
	}
	o.Kubectl(t, "patch", o.Product.Resources.GroupResource().String(), o.Product.Name, "--namespace", o.Product.Namespace,
		"--type=json", "--patch", "[{op: add, path: /spec, value: "+values+"}]")
}

func (o *operator) restart(t *testing.T) {
	t.Helper()
	o.RestartOperator(t)
	o.AwaitReconciles(t, 1)
	o.AwaitReady(t, o.version)
}

func (o *operator) remove(t *testing.T) {
	t.Helper()
	o.DeleteResource(t, o.Product.Name)
}

// catchUp asks for two reconciles, because the first may be under way already.
func (o *operator) catchUp(t *testing.T) {
	t.Helper()
	o.AwaitReconciles(t, 2)
}

// writes leaves out the operator's admission policy, which is no part of the release.
func (o *operator) writes(t *testing.T) []harness.Write {
	return slices.DeleteFunc(o.OperatorWrites(t), func(w harness.Write) bool {
		return strings.HasPrefix(w.Resource.Resource, "validatingadmissionpolic") && w.Name == o.Product.Package
	})
}
