package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/export"
)

func endpointCommand(a *app) *cobra.Command {
	var endpoint export.Endpoint
	var kube kubeFlags
	var output string
	cmd := &cobra.Command{
		Use:     "allocation-endpoint-vars",
		Short:   "Terraform variables for Agones's allocation endpoint example",
		Long:    "Read the allocator's address and the Google Cloud project from each cluster, and write a .tfvars.json file for Agones's examples/allocation-endpoint.",
		Example: "  agones-olm export allocation-endpoint-vars --context europe --context asia=50 --authorized-member serviceAccount:EMAIL -o agones.auto.tfvars.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.exportEndpoint(cmd.Context(), endpoint, &kube, output)
		},
	}

	addContext := func(text string) (err error) {
		endpoint.Clusters, err = withContext(endpoint.Clusters, text)
		return err
	}
	addMember := func(member string) error {
		if !strings.Contains(member, ":") {
			return errors.New("want a member with its type, such as serviceAccount:EMAIL")
		}
		endpoint.Members = append(endpoint.Members, member)
		return nil
	}

	flags := cmd.Flags()
	flags.Var(parsed("stringArray", addContext), "context",
		"kubeconfig context of a cluster, as `NAME[=WEIGHT]` with a weight from 0 to 100 (default 100); repeatable")
	flags.Var(parsed("stringArray", addMember), "authorized-member", "IAM `MEMBER` that may call the endpoint; repeatable")
	flags.StringVar(&endpoint.GameNamespace, "game-namespace", "", "`NAMESPACE` to allocate from (default: each cluster's only one)")
	flags.StringVar(&endpoint.WorkloadPool, "workload-pool", "", "the clusters' Workload Identity `POOL` (default PROJECT.svc.id.goog)")
	flags.StringVar(&endpoint.Region, "region", "", "`REGION` of the proxy (default: the example's)")
	addVersionFlag(cmd, &endpoint.Version, "`VERSION` that every cluster must run (default: any)")
	addNamespaceFlag(cmd, &endpoint.Namespace)
	addOutputFlag(cmd, &output, "`FILE` to write (default: stdout)")
	kube.addKubeconfig(cmd)
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("context"), cmd.MarkFlagRequired("authorized-member")))
	return cmd
}

func (a *app) exportEndpoint(ctx context.Context, endpoint export.Endpoint, kube *kubeFlags, output string) error {
	if !slices.ContainsFunc(endpoint.Clusters, func(c export.EndpointCluster) bool { return c.Weight > 0 }) {
		return usagef("every weight is 0, so no cluster would get an allocation")
	}

	cfg, err := config.Load(a.dir, a.configName)
	if err != nil {
		return err
	}
	endpoint.Config = cfg
	for i, cluster := range endpoint.Clusters {
		kube.overrides.CurrentContext = cluster.Name
		connection, err := kube.restConfig()
		if err != nil {
			return err
		}
		endpoint.Clusters[i].Config = connection
	}

	text, err := endpoint.Variables(ctx)
	if err != nil {
		return err
	}
	return a.emit(output, text)
}

func withContext(clusters []export.EndpointCluster, text string) ([]export.EndpointCluster, error) {
	cluster := export.EndpointCluster{Name: text, Weight: 100}
	if at := strings.LastIndex(text, "="); at >= 0 {
		weight, err := strconv.Atoi(text[at+1:])
		if err != nil || weight < 0 || weight > 100 {
			return nil, errors.New("the weight must be from 0 to 100")
		}
		cluster = export.EndpointCluster{Name: text[:at], Weight: weight}
	}

	if cluster.Name == "" {
		return nil, errors.New("the name is empty")
	}
	if slices.ContainsFunc(clusters, func(c export.EndpointCluster) bool { return c.Name == cluster.Name }) {
		return nil, fmt.Errorf("%s is named twice", cluster.Name)
	}
	return append(clusters, cluster), nil
}
