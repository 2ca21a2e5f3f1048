package controller

import (
	"context"
	"encoding/json"
	"fmt"

	"helm.sh/helm/v4/pkg/chart/common"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Connect returns what a render needs to see a cluster as the operator would.
func Connect(config *rest.Config) (render.Lookuper, *common.Capabilities, error) {
	env, err := newEnvironment(Settings{}, config, client.Options{})
	if err != nil {
		return nil, nil, err
	}
	capabilities, err := discover(env.discovery)
	return newLookups(env.cluster), capabilities, err
}

// Adopt marks objects as a Helm release's, so that its operator takes them over.
func Adopt(ctx context.Context, config *rest.Config, release types.NamespacedName, refs []apply.Ref) error {
	cluster, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}

	marked := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Annotations: apply.Marks(release)}}
	marks, _ := json.Marshal(marked) // it holds nothing that JSON cannot
	for _, ref := range refs {
		live, err := apply.Find(ctx, cluster, ref)
		if live != nil {
			err = cluster.Patch(ctx, live, client.RawPatch(types.MergePatchType, marks))
		}
		if err != nil {
			return fmt.Errorf("marking %s: %w", ref, err)
		}
	}
	return nil
}
