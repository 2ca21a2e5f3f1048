package install

import (
	"context"
	"errors"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// removeOLM removes what stays when the Subscription is gone.
func removeOLM(ctx context.Context, cluster kube.Cluster, cfg *config.Config, namespace string) error {
	if err := removeCSVs(ctx, cluster, cfg.Package, namespace); err != nil {
		return err
	}

	ourCatalog := labels.FormatLabels(catalogMeta(cfg, namespace).Labels)
	if err := cluster.DeleteAll(ctx, kube.CatalogSources.In(namespace).Labelled(ourCatalog)); err != nil {
		return err
	}

	// Operators that came later rely on our OperatorGroup.
	shared, err := hasOperators(ctx, cluster.Reader, namespace)
	if err != nil || shared {
		return err
	}
	return cluster.DeleteAll(ctx, kube.OperatorGroups.In(namespace).Labelled(ownLabels(cfg).String()))
}

// removeCSVs deletes at each poll, because an InstallPlan that is still being carried out can bring a CSV back.
func removeCSVs(ctx context.Context, cluster kube.Cluster, pkg, namespace string) error {
	return cluster.Waiter.Until(ctx, "OLM to remove the operator", func() error {
		csvs, err := packageCSVs(ctx, cluster.Reader, pkg, namespace)
		if err != nil {
			return err
		}

		var reasons []error
		for _, csv := range csvs {
			err := cluster.Writer.Delete(ctx, kube.CSVs.Named(namespace, csv.Name))
			reasons = append(reasons, fmt.Errorf("%s is still there", csv.Name), err)
		}
		return errors.Join(reasons...)
	})
}

func hasOperators(ctx context.Context, cluster kube.Reader, namespace string) (bool, error) {
	csvs, err := kube.List[kube.Header](ctx, cluster, kube.CSVs.In(namespace).Labelled("!"+v1alpha1.CopiedLabelKey))
	if err != nil {
		return false, err
	}
	subscriptions, err := kube.List[kube.Header](ctx, cluster, kube.Subscriptions.In(namespace))
	if err != nil {
		return false, err
	}
	return len(csvs) > 0 || len(subscriptions) > 0, nil
}
