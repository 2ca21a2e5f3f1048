package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/version"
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

// clusterInfo and terraformVariables follow Agones's example, examples/allocation-endpoint.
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

// Variables asks every cluster for its allocator's address, and returns a .tfvars.json file.
func (e Endpoint) Variables(ctx context.Context) ([]byte, error) {
	e.Namespace = cmp.Or(e.Namespace, e.Config.API.Namespace)
	project, clusters, err := e.askAll(ctx)
	if err != nil {
		return nil, err
	}
	list, err := json.Marshal(clusters)
	if err != nil {
		return nil, err
	}

	return indentedJSON(terraformVariables{
		Project:      project,
		Members:      e.Members,
		Clusters:     string(list),
		WorkloadPool: cmp.Or(e.WorkloadPool, project+".svc.id.goog"),
		Namespace:    e.Namespace,
		Region:       e.Region,
	})
}

// askAll returns the Google Cloud project that the clusters agree on. Its error names every cluster at fault.
func (e Endpoint) askAll(ctx context.Context) (project string, clusters []clusterInfo, err error) {
	var errs []error
	for _, cluster := range e.Clusters {
		found, err := e.findAllocator(ctx, cluster.Config)
		if err != nil {
			errs = append(errs, fmt.Errorf("context %s: %w", cluster.Name, err))
			continue
		}

		project = cmp.Or(project, found.project)
		if found.project != project {
			errs = append(errs, fmt.Errorf("context %s: its allocationEndpoint.projectID is %s, where an earlier cluster has %s",
				cluster.Name, found.project, project))
		}

		clusters = append(clusters, clusterInfo{
			Name:      cluster.Name,
			Endpoint:  found.address,
			Namespace: found.gameNamespace,
			Weight:    cluster.Weight,
		})
	}
	return project, clusters, errors.Join(errs...)
}
