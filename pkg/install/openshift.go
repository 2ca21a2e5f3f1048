package install

import (
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/openshift"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// Grants returns a security context constraint for each of the config's grants, and the right to use it for the
// chart's own accounts. spec is all that the operator's resource will hold.
func (p plan) Grants(spec config.Values) ([]kube.Object, error) {
	if p.Settings.ClusterType != OpenShift {
		return nil, nil
	}
	values, err := plainValues(spec)
	if err != nil {
		return nil, err
	}
	policy := operator.Grants(p.Config)

	var objects []kube.Object
	for _, grant := range policy.Grants {
		objects = append(objects, kube.NewObject(kube.SCCs, policy.Constraint(grant)), kube.NewObject(kube.ClusterRoles, policy.Role(grant)))
		for _, binding := range policy.Bindings(grant, openshift.Installation{Namespace: p.Namespace, Values: values}) {
			objects = append(objects, kube.NewObject(kube.RoleBindings, binding))
		}
	}
	return objects, nil
}
