package export_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// cluster is what an API server holds of one Agones. test/e2e/install reads a real one, but has no second to disagree with it.
type cluster struct {
	project, gameNamespaces, deployed, ingress string
	targetPort                                 int
}

func proxied() cluster {
	return cluster{project: "games", deployed: "True", ingress: `{"ip": "192.0.2.1"}`, targetPort: 9443}
}

func (c cluster) serve(t *testing.T) *rest.Config {
	resources := fmt.Sprintf(`{"apiVersion": "charts.agones.dev/v1alpha1", "kind": "AgonesList", "items": [{
		"spec": {"allocationEndpoint": {"projectID": %q}, "gameservers": {"namespaces": [%s]}},
		"status": {"conditions": [{"type": "Deployed", "status": %q, "message": "agones 1.60.0, delete hook off"}]}}]}`,
		c.project, c.gameNamespaces, c.deployed)
	service := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Service",
		"spec": {"type": "LoadBalancer", "ports": [{"targetPort": %d}]},
		"status": {"loadBalancer": {"ingress": [%s]}}}`,
		c.targetPort, c.ingress)

	routes := http.NewServeMux()
	for path, body := range map[string]string{
		"/apis/charts.agones.dev/v1alpha1/namespaces/agones-system/agones": resources,
		"/api/v1/namespaces/agones-system/services/agones-allocator":       service,
	} {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, body)
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func endpointOf(t *testing.T, europe, asia cluster) export.Endpoint {
	return export.Endpoint{
		Config:  load(t, "agones"),
		Members: []string{"user:a@example.com"},
		Clusters: []export.EndpointCluster{
			{Name: "europe", Weight: 100, Config: europe.serve(t)},
			{Name: "asia", Weight: 50, Config: asia.serve(t)},
		},
	}
}

func TestVariables(t *testing.T) {
	asia := proxied()
	asia.gameNamespaces = `"arena"`
	asia.ingress = `{}, {"ip": "2001:db8::1"}`
	endpoint := endpointOf(t, proxied(), asia)
	endpoint.Version = new(parse(t, "1.60.0-1"))

	text, err := endpoint.Variables(t.Context())
	fixture.Must(t, err)

	clusters := `[{"name":"europe","endpoint":"192.0.2.1","namespace":"default","allocation_weight":100},` +
		`{"name":"asia","endpoint":"[2001:db8::1]","namespace":"arena","allocation_weight":50}]`
	expectEqual(t, "variables", string(text), fmt.Sprintf(`{
  "project_id": "games",
  "authorized_members": [
    "user:a@example.com"
  ],
  "clusters_info": %q,
  "workload-pool": "games.svc.id.goog",
  "agones-namespace": "agones-system"
}
`, clusters))
}

func TestOneClusterAtFaultIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*cluster){
		"it has no proxy": func(c *cluster) { c.project = "" },
		"its allocationEndpoint.projectID is other, where an earlier cluster has games": func(c *cluster) { c.project = "other" },
		"the namespace agones-system has no Agones resource that is deployed":           func(c *cluster) { c.deployed = "False" },
		"its game servers are in a, b":                                                  func(c *cluster) { c.gameNamespaces = `"a", "b"` },
		"the Service agones-allocator does not lead to the proxy yet":                   func(c *cluster) { c.targetPort = 8443 },
		"the LoadBalancer Service agones-allocator has no external address":             func(c *cluster) { c.ingress = "" },
	} {
		asia := proxied()
		spoil(&asia)

		text, err := endpointOf(t, proxied(), asia).Variables(t.Context())

		expectError(t, err, "context asia: "+want)
		if len(text) > 0 || strings.Contains(fmt.Sprint(err), "europe") {
			t.Errorf("got %q and %v", text, err)
		}
	}
}

func TestEveryClusterAtFaultIsNamed(t *testing.T) {
	endpoint := endpointOf(t, proxied(), proxied())
	endpoint.Version = new(parse(t, "1.59.0"))

	_, err := endpoint.Variables(t.Context())

	expectError(t, err, "context europe: it runs agones 1.60.0, not --version 1.59.0\ncontext asia: it runs")
}

func TestTheGameNamespaceIsChosenFromTheClusters(t *testing.T) {
	several := proxied()
	several.gameNamespaces = `"a", "b"`
	endpoint := endpointOf(t, several, several)

	endpoint.GameNamespace = "b"
	text, err := endpoint.Variables(t.Context())
	fixture.Must(t, err)
	expectEqual(t, "clusters that allocate from b", strings.Count(string(text), `\"namespace\":\"b\"`), 2)

	endpoint.GameNamespace = "c"
	_, err = endpoint.Variables(t.Context())
	expectError(t, err, "its game servers are in a, b")
}
