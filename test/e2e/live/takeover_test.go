//go:build real

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// installYAMLVar names upstream's install.yaml of olderAgones. The charts of the test data lack the keys that are in it.
const installYAMLVar = "AGONES_OLM_E2E_AGONES_INSTALL_YAML"

// rendered returns what "helm template" makes of the older version.
func (s *site) rendered(t *testing.T, values config.Values) string {
	t.Helper()
	template := s.Command("helm", "template", s.Product.Name, filepath.Join(s.subject.charts, s.subject.Name+"-"+s.version+".tgz"),
		"-n", s.Product.Namespace, "--no-hooks", "-f", "-")
	template.Stdin = strings.NewReader(asJSON(t, values))
	return harness.Output(t, template)
}

// applied returns a site that runs a manifest, with no Helm release and no operator, and the clients that must not fail.
func applied(t *testing.T, s subject, name string, manifest func(*site) string) (*site, requests, string) {
	t.Helper()
	here := &site{Cluster: s.newCluster(t), subject: s, version: s.older}
	here.Product.Name = name
	here.CreateNamespace(t, s.Namespace)
	here.CreateNamespace(t, "other")

	file := filepath.Join(t.TempDir(), "install.yaml")
	fixture.WriteFile(t, file, manifest(here))
	// With -n, kubectl would refuse the objects that name another namespace.
	harness.Output(t, here.Command("sh", "-c", `kubectl config set-context --current --namespace "$0" && kubectl create --validate=false -f "$1" &&
		kubectl config set-context --current --namespace default`, s.Namespace, file))
	here.kubectl(t, "rollout", "status", "--timeout=4m", "deployment/"+s.server)
	if !s.podsRun() {
		return here, nil, ""
	}

	here.games = s.createGames(t, here.Cluster)
	game := s.play(t, here.Cluster)
	return here, here.clients(t, game), game
}

const gitOpsCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.%[2]s},
  spec: {group: %[2]s, scope: Namespaced, names: {plural: %[1]ss, kind: %[3]s},
    versions: [{name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

// manageBy makes the object of a GitOps tool, whose controller does not run here.
func (s *site) manageBy(t *testing.T, group, version, kind string) {
	t.Helper()
	create := func(text string) error {
		cmd := s.Command("kubectl", "create", "-f", "-", "--cache-dir", t.TempDir())
		cmd.Stdin = strings.NewReader("---\n" + text)
		return cmd.Run()
	}
	harness.Check(t, create(fmt.Sprintf(gitOpsCRD, strings.ToLower(kind), group, kind, version)))
	harness.Eventually(t, kind, func() error {
		return create(fmt.Sprintf("{apiVersion: %s/%s, kind: %s, metadata: {name: games}}", group, version, kind))
	})
}

// TestTakeoverFromGitOps has private certificates, which stay, and values that only the objects show.
func TestTakeoverFromGitOps(t *testing.T) {
	onEachSubject(t, func(t *testing.T, s subject) {
		values := s.values.With(s.paths.replicas, 3).With(s.paths.annotations, map[string]any{"team": "red"})
		if s.isAgones() {
			values = values.With("gameservers.namespaces", []any{"default", "other"}).With("gameservers.maxPort", 7500).
				With("agones.controller.logLevel", "debug").
				With("agones.allocator.service.loadBalancerIP", allocatorAddress).With("agones.featureGates", "PlayerTracking=true").
				With("agones.controller.resources", map[string]any{"requests": map[string]any{"cpu": "100m"}}).
				With("agones.allocator.nodeSelector", map[string]any{"kubernetes.io/os": "linux"})
		} else {
			values = values.With(s.paths.optional, true)
		}
		here, clients, _ := applied(t, s, s.Name, func(here *site) string { return here.rendered(t, values) })
		before := here.ca(t)

		here.manageBy(t, "argoproj.io", "v1alpha1", "Application")
		here.manageBy(t, "kustomize.toolkit.fluxcd.io", "v1", "Kustomization")
		here.kubectl(t, "annotate", "deployments", "--all", "argocd.argoproj.io/tracking-id=games:apps/Deployment:a/b")
		here.kubectl(t, "label", "deployments", "--all", "kustomize.toolkit.fluxcd.io/name=games", "kustomize.toolkit.fluxcd.io/namespace=default")
		takeOver := []string{"install", "--take-over", "--config", s.Name, "--registry", harness.PublishInTurn(t, s.request()).Registry}

		withoutFailure(t, clients, func() {
			refusal := fmt.Sprint(here.Try(harness.Binary(), append(takeOver, "--yes", "--version", s.newer)...))
			for _, obstacle := range []string{"flux suspend kustomization games", "argocd app delete default/games --cascade=false", "Leave --version out"} {
				if !strings.Contains(refusal, obstacle) {
					t.Errorf("%q is missing from:\n%s", obstacle, refusal)
				}
			}
			here.Kubectl(t, "delete", "applications,kustomizations", "games")
			here.tool(t, append(takeOver, "--yes")...)
		})

		spec := here.kubectl(t, "get", s.Resources.Resource, s.Name, "-o", "jsonpath={.spec}")
		if diff := cmp.Diff(parse("kind: x\nspec: "+asJSON(t, values)), parse("kind: x\nspec: "+spec)); diff != "" {
			t.Errorf("the values differ (-given +found):\n%s", diff)
		}
		if !here.ca(t).Equal(before) {
			t.Error("the CA has changed")
		}
	})
}

// installYAML is upstream's one file, with its published keys.
func (s *site) installYAML(t *testing.T) string {
	t.Helper()
	if !s.subject.isAgones() || !s.subject.podsRun() {
		return s.rendered(t, s.subject.values.Merged(s.subject.packagedKeys))
	}
	if os.Getenv(installYAMLVar) == "" {
		t.Skipf("set %s to take Agones's own pods over", installYAMLVar)
	}
	// Otherwise Agones asks a cloud's metadata server where it runs.
	return strings.ReplaceAll(fixture.ReadFile(t, os.Getenv(installYAMLVar)), "CLOUD_PRODUCT\n          value: \"auto\"", "CLOUD_PRODUCT\n          value: \"generic\"")
}
