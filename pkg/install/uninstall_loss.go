package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// workload is one of the chart's own kinds, such as Fleet, and how many objects the cluster has of it.
type workload struct {
	api   kube.API
	count int
}

func (w workload) String() string {
	return fmt.Sprintf("%s (%d)", w.api.Resource, w.count)
}

// confirmLoss returns the workloads, if the user agrees to lose them.
func confirmLoss(ctx context.Context, cluster kube.Reader, cfg *config.Config, confirm func(loss string) error) ([]workload, error) {
	workloads, err := findWorkloads(ctx, cluster, cfg)
	if err != nil {
		return nil, err
	}

	loss := "the CRDs, which have no objects"
	if counts := countsOf(workloads); counts != "" {
		loss = "the CRDs and, in every namespace, their objects: " + counts
	}
	if err := confirm(loss); err != nil {
		return nil, err
	}
	return workloads, nil
}

// checkNoneOwned refuses while objects exist of a CRD that would be collected with the ClusterExtension.
// OLM v1 makes itself the owner of every CRD that is not marked to be kept.
func checkNoneOwned(ctx context.Context, cluster kube.Reader, cfg *config.Config) error {
	workloads, err := findWorkloads(ctx, cluster, cfg)
	if err != nil {
		return err
	}

	var doomed []workload
	for _, w := range workloads {
		definition, err := kube.Need[kube.Header](ctx, cluster, kube.CRDs.Named("", w.api.GroupResource().String()))
		if err != nil {
			return err
		}
		if slices.ContainsFunc(definition.OwnerReferences, isOfOLMv1) {
			doomed = append(doomed, w)
		}
	}

	if counts := countsOf(doomed); counts != "" {
		return fmt.Errorf("OLM v1 deletes the CRDs that it owns with the operator, and with them these objects: %s. "+
			"Nothing was removed; to lose them, give --delete-game-servers", counts)
	}
	return nil
}

func isOfOLMv1(owner metav1.OwnerReference) bool {
	return strings.HasPrefix(owner.APIVersion, kube.ClusterExtensions.Group+"/")
}

// countsOf lists the workloads that have objects.
func countsOf(workloads []workload) string {
	var counts []string
	for _, w := range workloads {
		if w.count > 0 {
			counts = append(counts, w.String())
		}
	}
	return strings.Join(counts, ", ")
}

func findWorkloads(ctx context.Context, cluster kube.Reader, cfg *config.Config) ([]workload, error) {
	if len(cfg.Install.CRDs) == 0 && len(cfg.CSV.Owned) > 0 {
		return nil, errors.New("the config has no install.crds, so there is no telling which objects would be lost")
	}

	var workloads []workload
	for _, name := range cfg.Install.CRDs {
		api, served, err := servedAPI(ctx, cluster, name)
		if err != nil {
			return nil, err
		}
		if !served {
			continue
		}

		objects, err := kube.List[kube.Header](ctx, cluster, api.Everywhere())
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, workload{api: api, count: len(objects)})
	}
	return workloads, nil
}

// servedAPI finds a version in which the cluster serves a CRD's kind.
func servedAPI(ctx context.Context, cluster kube.Reader, crdName string) (kube.API, bool, error) {
	plural, groupName, _ := strings.Cut(crdName, ".")
	var group metav1.APIGroup
	if err := cluster.Path(ctx, "/apis/"+groupName, &group); err != nil {
		return kube.API{}, false, err
	}

	for _, v := range group.Versions {
		// The kind shows only in messages, where the plural does as well.
		api := kube.NewAPI(groupName, v.Version, plural, plural)
		served, err := cluster.Serves(ctx, api)
		if err != nil || served {
			return api, served, err
		}
	}
	return kube.API{}, false, nil
}
