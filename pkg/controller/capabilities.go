package controller

import (
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/discovery"
)

// discover asks the cluster what templates know as .Capabilities.
func discover(server discovery.DiscoveryInterface) (*common.Capabilities, error) {
	version, err := server.ServerVersion()
	if err != nil {
		return nil, fmt.Errorf("asking for the cluster's version: %w", err)
	}
	// An aggregated API that is down, such as the release's own, must not stop its repair.
	groups, resources, err := server.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("asking for the cluster's APIs: %w", err)
	}

	var served common.VersionSet
	for _, group := range groups {
		for _, groupVersion := range group.Versions {
			served = append(served, groupVersion.GroupVersion)
		}
	}
	for _, list := range resources {
		for _, resource := range list.APIResources {
			served = append(served, list.GroupVersion+"/"+resource.Kind)
		}
	}
	slices.Sort(served)

	return &common.Capabilities{
		APIVersions: slices.Compact(served),
		KubeVersion: common.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor},
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}, nil
}

// discovered is the cluster's capabilities as they were at some time.
type discovered struct {
	capabilities *common.Capabilities
	at           time.Time
	generation   int64
}

// capabilities asks the cluster after each change of the spec, and otherwise seldom, since no watch reports them.
func (i *installation) capabilities(res *resource) (*common.Capabilities, error) {
	const lifetime = 5 * time.Minute
	if i.discovered.generation == res.GetGeneration() && i.now().Sub(i.discovered.at) < lifetime {
		return i.discovered.capabilities, nil
	}

	capabilities, err := discover(i.discovery)
	if err != nil {
		return nil, err
	}
	i.discovered = discovered{capabilities: capabilities, at: i.now(), generation: res.GetGeneration()}
	return capabilities, nil
}
