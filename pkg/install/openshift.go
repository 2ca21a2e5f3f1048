package install

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
)

// constraint is OpenShift's SecurityContextConstraints. Its CRD requires most fields even when they are empty.
type constraint struct {
	header
	AllowHostDirVolumePlugin bool `json:"allowHostDirVolumePlugin"`
	AllowHostIPC             bool `json:"allowHostIPC"`
	AllowHostNetwork         bool `json:"allowHostNetwork"`
	AllowHostPID             bool `json:"allowHostPID"`
	AllowHostPorts           bool `json:"allowHostPorts"`
	AllowPrivilegeEscalation bool `json:"allowPrivilegeEscalation"`
	AllowPrivilegedContainer bool `json:"allowPrivilegedContainer"`
	ReadOnlyRootFilesystem   bool `json:"readOnlyRootFilesystem"`

	Priority                 int32    `json:"priority"`
	AllowedCapabilities      []string `json:"allowedCapabilities"`
	DefaultAddCapabilities   []string `json:"defaultAddCapabilities"`
	RequiredDropCapabilities []string `json:"requiredDropCapabilities"`
	SeccompProfiles          []string `json:"seccompProfiles"`
	Volumes                  []string `json:"volumes"`

	RunAsUser          strategy `json:"runAsUser"`
	SELinuxContext     strategy `json:"seLinuxContext"`
	FSGroup            strategy `json:"fsGroup"`
	SupplementalGroups strategy `json:"supplementalGroups"`
}

type strategy struct {
	Type string `json:"type"`
	UID  int64  `json:"uid,omitempty"`
}

// grants returns an SCC for each of the config's grants, and the right to use it for the chart's own accounts.
// The built-in SCCs are too wide: nonroot-v2 allows any UID, and hostnetwork-v2 the host's whole network.
func (p *plan) grants() (objects []object) {
	if p.ClusterType != OpenShift {
		return nil
	}
	values := p.Config.API.Example.Merged(p.effective)
	for _, grant := range p.Config.Install.OpenShift {
		name := p.Config.Package + "-" + grant.Name
		everywhere, fromNamespace := p.meta(openShiftPart, "", name), strategy{Type: "MustRunAs"}
		objects = append(objects,
			newObject(constraints, &constraint{
				header: header{ObjectMeta: everywhere}, AllowHostPorts: grant.HostPorts,
				AllowedCapabilities: []string{}, DefaultAddCapabilities: []string{},
				RequiredDropCapabilities: []string{"ALL"}, SeccompProfiles: []string{"runtime/default"},
				Volumes:        []string{"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret"},
				RunAsUser:      strategy{"MustRunAs", grant.RunAsUser},
				SELinuxContext: fromNamespace, FSGroup: fromNamespace, SupplementalGroups: strategy{Type: "RunAsAny"},
			}),
			newObject(clusterRoles, &rbacv1.ClusterRole{ObjectMeta: everywhere, Rules: []rbacv1.PolicyRule{{
				APIGroups: []string{constraints.Group}, Resources: []string{constraints.Resource}, ResourceNames: []string{name}, Verbs: []string{"use"},
			}}}))
		var accounts []string
		for _, account := range grant.Accounts {
			value, _ := values.Get(account.Value)
			renamed, _ := value.(string)
			accounts = append(accounts, cmp.Or(renamed, account.Name))
		}
		for _, namespace := range p.namespacesOf(grant, values) {
			objects = append(objects, binding(p.meta(openShiftPart, namespace, name), clusterRoles, name, namespace, accounts...))
		}
	}
	return objects
}

func (p *plan) namespacesOf(grant config.Grant, values config.Values) (names []string) {
	if grant.Namespaces == "" {
		return []string{p.Namespace}
	}
	value, _ := values.Get(grant.Namespaces)
	items, _ := value.([]any)
	for _, item := range items {
		if name, isText := item.(string); isText && name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
