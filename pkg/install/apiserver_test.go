package install_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

const (
	resourcesPath  = "/apis/charts.agones.dev/v1alpha1/agones"
	resourcePath   = "/apis/charts.agones.dev/v1alpha1/namespaces/agones-system/agones/agones"
	operatorsPath  = "/apis/apps/v1/deployments"
	operatorPath   = "/apis/apps/v1/namespaces/agones-system/deployments/agones-operator"
	revisionsPath  = "/api/v1/namespaces/agones-system/secrets"
	operatorObject = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "agones-operator", "namespace": "agones-system"}}`
)

// release is the state of one Agones resource and its Helm release.
type release struct {
	// specArms is the resource's agones.crds.cleanupOnDelete, and revisionArmed is whether Helm's record has the hook.
	specArms, revisionArmed bool
	// operatorStuck keeps a change of the spec from reaching Helm's record.
	operatorStuck bool
	beingDeleted  bool
	// lag is how often Helm's record is read before it catches up. Until then the operator may yet arm the hook.
	lag int
	// reportsReady is an operator that has status.observedGeneration. It lags as Helm's record does.
	reportsReady bool
	// installing says that the first revision is not stored until the lag is over.
	installing bool
}

// apiServer serves one release, in states that a real cluster passes through too quickly to be caught in.
type apiServer struct {
	mu      sync.Mutex
	release release
	gone    bool
	// writes says what was done to the resource, in order.
	writes []string
}

func (s *apiServer) start(t *testing.T) *rest.Config {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL, QPS: -1}
}

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()

	body := s.answer(r)
	if body == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, body)
}

// answer returns the JSON of a response, or nothing for 404.
func (s *apiServer) answer(r *http.Request) string {
	if s.gone {
		return ""
	}

	switch r.Method + " " + r.URL.Path {
	case "GET " + operatorsPath:
		return listOf("Deployment", operatorObject)
	case "GET " + operatorPath:
		return operatorObject
	case "GET " + resourcesPath:
		return listOf("Agones", s.resource())
	case "GET " + resourcePath:
		return s.resource()
	case "GET " + revisionsPath:
		s.release.lag = max(0, s.release.lag-1)
		if s.release.installing && s.release.lag > 0 {
			return listOf("Secret", "")
		}
		return listOf("Secret", s.revision())
	case "PATCH " + resourcePath:
		patch, _ := io.ReadAll(r.Body)
		s.writes = append(s.writes, "patch "+string(patch))
		s.release.specArms = false
		if !s.release.operatorStuck {
			s.release.revisionArmed = false
		}
		return s.resource()
	case "DELETE " + resourcePath:
		armed := s.release.specArms || s.release.revisionArmed || s.release.lag > 0
		s.writes = append(s.writes, fmt.Sprintf("delete, armed: %t", armed))
		s.gone = true
		return s.resource()
	}
	return ""
}

func listOf(kind, item string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "%sList", "items": [%s]}`, kind, item)
}

func values(armed bool) string {
	return fmt.Sprintf(`{"agones": {"crds": {"cleanupOnDelete": %t}}}`, armed)
}

func (s *apiServer) resource() string {
	meta := metav1.ObjectMeta{Name: "agones", Namespace: "agones-system", Generation: 2, Finalizers: []string{"uninstall-release"}}
	if s.release.beingDeleted {
		meta.DeletionTimestamp = new(metav1.Unix(1, 0))
	}
	metadata, _ := json.Marshal(meta)

	status := "{}"
	if s.release.reportsReady {
		status = fmt.Sprintf(`{"observedGeneration": %d}`, 2-min(1, s.release.lag))
	}
	return fmt.Sprintf(`{"apiVersion": "charts.agones.dev/v1alpha1", "kind": "Agones", "metadata": %s, "spec": %s, "status": %s}`,
		metadata, values(s.release.specArms), status)
}

// revision returns the release's Secret, encoded as Helm does it.
func (s *apiServer) revision() string {
	event := "post-install"
	if s.release.revisionArmed {
		event = "pre-delete"
	}
	applied := values(s.release.revisionArmed)
	if s.release.lag > 0 {
		applied = `{"earlier": "values"}`
	}

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = fmt.Fprintf(packer, `{"info": {"status": "deployed"}, "config": %s, "hooks": [{"events": [%q]}]}`, applied, event)
	_ = packer.Close()

	secret, _ := json.Marshal(corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "sh.helm.release.v1.agones.v1"},
		Data:       map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, packed.Bytes())},
	})
	return string(secret)
}
