package verify

import (
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/memo"
)

// A run keeps an End for every version, and neighbours mostly have the same objects and permissions. So they share them.
var (
	recentObjects     = memo.NewRecent[string, []chart.Object](4)
	recentPermissions = memo.NewRecent[string, []v1alpha1.StrategyDeploymentPermissions](4)
)

// outlines returns the objects without their images and rules, which no rule about an edge reads.
func outlines(objects []chart.Object) []chart.Object {
	var outlined []chart.Object
	for _, o := range objects {
		o.Images, o.Rules, o.RoleRef = nil, nil, nil
		outlined = append(outlined, o)
	}
	return shared(recentObjects, outlined)
}

// shared returns an earlier value that is equal, or else this one. The value may hold no pointers.
func shared[T any](recent *memo.Recent[string, T], value T) T {
	equal, _ := recent.Get(fmt.Sprintf("%#v", value), func() (T, error) { return value, nil }) // it cannot fail
	return equal
}
