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
)

const (
	allocatorService = "agones-allocator"
	// proxyPort is the one that Agones's example gives the proxy.
	proxyPort = 9443
)

// allocator is one cluster's, as the endpoint needs to know it.
type allocator struct{ project, address, gameNamespace string }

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

func (e Endpoint) findAllocator(ctx context.Context, cluster *rest.Config) (allocator, error) {
	client, err := dynamic.NewForConfig(cluster)
	if err != nil {
		return allocator{}, err
	}
	resources, err := e.listResources(ctx, client)
	if err != nil {
		return allocator{}, fmt.Errorf("reading the %s resource: %w", e.Config.API.Kind, err)
	}
	resource, err := e.deployedAmong(resources)
	if err != nil {
		return allocator{}, err
	}

	project := resource.Spec.AllocationEndpoint.ProjectID
	if project == "" {
		return allocator{}, errors.New(`it has no proxy: run "agones-olm install --set allocationEndpoint.projectID=PROJECT" there`)
	}
	gameNamespace, err := chooseGameNamespace(resource.Spec.GameServers.Namespaces, e.GameNamespace)
	if err != nil {
		return allocator{}, err
	}
	service := cmp.Or(resource.Spec.Agones.Allocator.Service.Name, allocatorService)
	address, err := e.proxyAddress(ctx, client, service)
	if err != nil {
		return allocator{}, err
	}
	return allocator{project: project, address: address, gameNamespace: gameNamespace}, nil
}

func (e Endpoint) listResources(ctx context.Context, client dynamic.Interface) ([]agones, error) {
	api := e.Config.API
	kind := kschema.GroupVersionResource{Group: api.Group, Version: api.Version, Resource: api.Plural}
	found, err := client.Resource(kind).Namespace(e.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}

	data, err := found.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var list struct{ Items []agones }
	err = json.Unmarshal(data, &list)
	return list.Items, err
}

// deployedAmong returns the resource that holds the release, if that is of the wanted version.
func (e Endpoint) deployedAmong(resources []agones) (agones, error) {
	for _, resource := range resources {
		deployed := meta.FindStatusCondition(resource.Status.Conditions, "Deployed")
		if deployed == nil || deployed.Status != metav1.ConditionTrue {
			continue
		}

		running, _, _ := strings.Cut(deployed.Message, ",")
		if e.Version != nil && running != e.Config.Chart.Name+" "+e.Version.Upstream().String() {
			return agones{}, fmt.Errorf("it runs %s, not --version %s", running, e.Version)
		}
		return resource, nil
	}
	return agones{}, fmt.Errorf("the namespace %s has no %s resource that is deployed", e.Namespace, e.Config.API.Kind)
}

// chooseGameNamespace needs no wish if there is only one.
func chooseGameNamespace(namespaces []string, wanted string) (string, error) {
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceDefault}
	}

	switch {
	case wanted == "" && len(namespaces) == 1:
		return namespaces[0], nil
	case wanted != "" && slices.Contains(namespaces, wanted):
		return wanted, nil
	default:
		return "", fmt.Errorf("its game servers are in %s: choose one with --game-namespace", strings.Join(namespaces, ", "))
	}
}

func (e Endpoint) proxyAddress(ctx context.Context, client dynamic.Interface, name string) (string, error) {
	services := client.Resource(corev1.SchemeGroupVersion.WithResource("services")).Namespace(e.Namespace)
	found, err := services.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	var service corev1.Service
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &service); err != nil {
		return "", err
	}

	ports := service.Spec.Ports
	if len(ports) != 1 || ports[0].TargetPort.IntValue() != proxyPort {
		return "", fmt.Errorf("the Service %s does not lead to the proxy yet; see the conditions of the %s resource", name, e.Config.API.Kind)
	}

	for _, ingress := range service.Status.LoadBalancer.Ingress {
		address := cmp.Or(ingress.IP, ingress.Hostname)
		if strings.Contains(address, ":") {
			return "[" + address + "]", nil // the example appends a port
		}
		if address != "" {
			return address, nil
		}
	}
	return "", fmt.Errorf("the %s Service %s has no external address", service.Spec.Type, name)
}
