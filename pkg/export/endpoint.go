package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// The variables and names in this file are those of Agones's example, examples/allocation-endpoint.
const (
	allocatorService = "agones-allocator"
	proxyPort        = 9443
)

// Endpoint is the clusters to put behind one allocation endpoint.
type Endpoint struct {
	Config    *config.Config
	Clusters  []EndpointCluster
	Namespace string
	// Version, if set, is what each cluster must run.
	Version *version.Version
	// Members may call the endpoint.
	Members []string
	// These three may be empty.
	GameNamespace, WorkloadPool, Region string
}

// EndpointCluster is one of them.
type EndpointCluster struct {
	Name   string
	Weight int
	Config *rest.Config
}

type clusterInfo struct {
	Name      string `json:"name"`
	Endpoint  string `json:"endpoint"`
	Namespace string `json:"namespace"`
	Weight    int    `json:"allocation_weight"`
}

type terraformVariables struct {
	Project string   `json:"project_id"`
	Members []string `json:"authorized_members"`
	// Clusters is JSON inside a string, as the example declares it.
	Clusters     string `json:"clusters_info"`
	WorkloadPool string `json:"workload-pool"`
	Namespace    string `json:"agones-namespace"`
	Region       string `json:"region,omitempty"`
}

// agones is what is read of the resource.
type agones struct {
	Spec struct {
		AllocationEndpoint struct{ ProjectID string }
		GameServers        struct{ Namespaces []string }
		Agones             struct {
			Allocator struct{ Service struct{ Name string } }
		}
	}
	Status struct{ Conditions []metav1.Condition }
}

// Variables asks every cluster for its allocator's address, and returns a .tfvars.json file.
func (e Endpoint) Variables(ctx context.Context) ([]byte, error) {
	e.Namespace = cmp.Or(e.Namespace, e.Config.API.Namespace)
	var clusters []clusterInfo
	var errs []error
	project := ""
	for _, cluster := range e.Clusters {
		info, itsProject, err := e.ask(ctx, cluster)
		if project = cmp.Or(project, itsProject); err == nil && itsProject != project {
			err = fmt.Errorf("its allocationEndpoint.projectID is %s, where an earlier cluster has %s", itsProject, project)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("context %s: %w", cluster.Name, err))
		}
		clusters = append(clusters, info)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	list, err := json.Marshal(clusters)
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(terraformVariables{
		project, e.Members, string(list), cmp.Or(e.WorkloadPool, project+".svc.id.goog"), e.Namespace, e.Region,
	}, "", "  ")
	return append(text, '\n'), err
}

func (e Endpoint) ask(ctx context.Context, cluster EndpointCluster) (info clusterInfo, project string, err error) {
	client, err := dynamic.NewForConfig(cluster.Config)
	if err != nil {
		return info, "", err
	}
	resource, err := e.deployed(ctx, client)
	if err != nil {
		return info, "", err
	}
	if project = resource.Spec.AllocationEndpoint.ProjectID; project == "" {
		return info, "", errors.New("it has no proxy: run \"agones-olm install --set allocationEndpoint.projectID=PROJECT\" there")
	}
	games := resource.Spec.GameServers.Namespaces
	if len(games) == 0 {
		games = []string{metav1.NamespaceDefault}
	}
	if e.GameNamespace == "" && len(games) > 1 || e.GameNamespace != "" && !slices.Contains(games, e.GameNamespace) {
		return info, project, fmt.Errorf("its game servers are in %s: choose one with --game-namespace", strings.Join(games, ", "))
	}
	address, err := e.address(ctx, client, cmp.Or(resource.Spec.Agones.Allocator.Service.Name, allocatorService))
	return clusterInfo{cluster.Name, address, cmp.Or(e.GameNamespace, games[0]), cluster.Weight}, project, err
}

func (e Endpoint) deployed(ctx context.Context, client dynamic.Interface) (*agones, error) {
	api := e.Config.API
	found, err := client.Resource(kschema.GroupVersionResource{Group: api.Group, Version: api.Version, Resource: api.Plural}).
		Namespace(e.Namespace).List(ctx, metav1.ListOptions{})
	var data []byte
	if err == nil {
		data, err = found.MarshalJSON()
	}
	var all struct{ Items []agones }
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the %s resource: %w", api.Kind, err)
	}
	for _, resource := range all.Items {
		if c := meta.FindStatusCondition(resource.Status.Conditions, "Deployed"); c != nil && c.Status == metav1.ConditionTrue {
			if running, _, _ := strings.Cut(c.Message, ","); e.Version != nil && running != e.Config.Chart.Name+" "+e.Version.Upstream().String() {
				return nil, fmt.Errorf("it runs %s, not --version %s", running, e.Version)
			}
			return &resource, nil
		}
	}
	return nil, fmt.Errorf("the namespace %s has no %s resource that is deployed", e.Namespace, api.Kind)
}

func (e Endpoint) address(ctx context.Context, client dynamic.Interface, name string) (string, error) {
	var service corev1.Service
	found, err := client.Resource(corev1.SchemeGroupVersion.WithResource("services")).Namespace(e.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &service)
	}
	if err != nil {
		return "", err
	}
	if ports := service.Spec.Ports; len(ports) != 1 || ports[0].TargetPort.IntValue() != proxyPort {
		return "", fmt.Errorf("the Service %s does not lead to the proxy yet; see the conditions of the %s resource", name, e.Config.API.Kind)
	}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if address := cmp.Or(ingress.IP, ingress.Hostname); strings.Contains(address, ":") {
			return "[" + address + "]", nil // the example appends a port
		} else if address != "" {
			return address, nil
		}
	}
	return "", fmt.Errorf("the %s Service %s has no external address", service.Spec.Type, name)
}
