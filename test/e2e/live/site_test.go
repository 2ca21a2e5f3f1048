//go:build real

package live

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/test/harness"
)

// site is a cluster with a subject's operator on it.
type site struct {
	*harness.Cluster
	subject subject
	version string
	games   games
}

// newSite installs the older version of a release through OLM, and creates the games.
func newSite(t *testing.T, s subject, release harness.Release) *site {
	t.Helper()
	here := &site{Cluster: s.newCluster(t), subject: s, version: s.older}
	here.StartOLM(t)
	here.Subscribe(t, release, "stable-v"+strings.TrimSuffix(s.older, ".0"), s.older)
	here.Approve(t, s.older)
	here.start(t)
	return here
}

// start creates the resource and the games.
func (s *site) start(t *testing.T) {
	t.Helper()
	// No webhook is there yet that a pod would have to answer.
	if !s.subject.podsRun() {
		s.games = s.subject.createGames(t, s.Cluster)
	}
	s.create(t, s.subject.values)
	s.AwaitDeployed(t)
	if s.subject.podsRun() {
		s.games = s.subject.createGames(t, s.Cluster)
	}
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	harness.Check(t, err)
	return string(text)
}

func (s *site) create(t *testing.T, values config.Values) {
	t.Helper()
	s.CreateResource(t, s.Product.NewResource(t, asJSON(t, values)))
}

// setSpec replaces the whole spec.
func (s *site) setSpec(t *testing.T, values config.Values) {
	t.Helper()
	patch := `[{"op": "replace", "path": "/spec", "value": ` + asJSON(t, values) + `}]`
	resources := s.Dynamic.Resource(s.Product.Resources).Namespace(s.Product.Namespace)
	harness.Eventually(t, "the edit", func() error {
		_, err := resources.Patch(t.Context(), s.Product.Name, types.JSONPatchType, []byte(patch), metav1.PatchOptions{})
		return err
	})
}

// upgrade moves on to the newer version.
func (s *site) upgrade(t *testing.T) {
	t.Helper()
	s.Patch(t, harness.Subscriptions, s.Product.Namespace, s.Product.Package, "spec: {channel: stable}")
	s.Approve(t, s.subject.newer)
	s.version = s.subject.newer
}

// settle waits until the spec has rolled out, and no old CA is left.
func (s *site) settle(t *testing.T) {
	t.Helper()
	harness.Eventually(t, "the release to settle", func() error {
		resource, err := s.Resource()
		if err != nil {
			return err
		}

		status := resource.Status
		ready := meta.FindStatusCondition(status.Conditions, "Ready")
		if ready == nil || status.ObservedGeneration != resource.Generation || status.Version != s.version {
			return fmt.Errorf("the status is %+v", status)
		}
		if ready.Status != metav1.ConditionTrue {
			return fmt.Errorf("the status is %+v", status)
		}

		trusted, err := s.trustedCAs(t)
		if err == nil && len(trusted) != 1 {
			return fmt.Errorf("the webhook trusts %d CAs", len(trusted))
		}
		return err
	})
}

func (s *site) trustedCAs(t *testing.T) ([]*x509.Certificate, error) {
	configurations := s.Kube.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	configuration, err := configurations.Get(t.Context(), s.subject.webhook, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return cert.ParseCertsPEM(configuration.Webhooks[0].ClientConfig.CABundle)
}

// ca returns the first CA that the webhook trusts.
func (s *site) ca(t *testing.T) *x509.Certificate {
	t.Helper()
	trusted, err := s.trustedCAs(t)
	harness.Check(t, err)
	return trusted[0]
}

func (s *site) server(t *testing.T) *appsv1.Deployment {
	t.Helper()
	server, err := s.Kube.AppsV1().Deployments(s.Product.Namespace).Get(t.Context(), s.subject.server, metav1.GetOptions{})
	harness.Check(t, err)
	return server
}

func (s *site) secret(t *testing.T, name string) *corev1.Secret {
	t.Helper()
	secret, err := s.Kube.CoreV1().Secrets(s.Product.Namespace).Get(t.Context(), name, metav1.GetOptions{})
	harness.Check(t, err)
	return secret
}

// tool runs agones-olm, which must succeed, and returns its stdout.
func (s *site) tool(t *testing.T, args ...string) string {
	t.Helper()
	return harness.Output(t, s.Command(harness.Binary(), append(args, "--config", s.subject.Name)...))
}

// kubectl runs in the operator's namespace.
func (s *site) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(s.Kubectl(t, append(args, "-n", s.Product.Namespace)...))
}

// awaitOutput waits until kubectl prints exactly this.
func (s *site) awaitOutput(t *testing.T, want string, args ...string) {
	t.Helper()
	harness.Eventually(t, "kubectl "+strings.Join(args, " "), func() error {
		printed, err := s.Command("kubectl", append(args, "-n", s.Product.Namespace)...).Output()
		if got := strings.TrimSpace(string(printed)); err == nil && got != want {
			return fmt.Errorf("it prints %q, want %q", got, want)
		}
		return err
	})
}

func (s *site) expectNothingForbidden(t *testing.T) {
	t.Helper()
	for line := range strings.Lines(s.OperatorLog()) {
		if strings.Contains(line, "forbidden") {
			t.Fatalf("the operator lacks a permission: %.1000s", line)
		}
	}
}
