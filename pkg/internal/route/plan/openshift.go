package plan

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/kube"
	"github.com/agones-operator/agones-olm/pkg/internal/route/request"
)

// constraint is OpenShift's SecurityContextConstraints. Its CRD requires most fields even when they are empty.
type constraint struct {
	kube.Header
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

// Grants returns a security context constraint (SCC) for each of the config's grants, and the right to use it for the
// chart's own accounts. spec is all that the operator's resource will hold.
//
// The built-in SCCs are too wide: nonroot-v2 allows any UID, and hostnetwork-v2 the host's whole network.
func (p Plan) Grants(spec config.Values) []kube.Object {
	if p.Settings.ClusterType != request.OpenShift {
		return nil
	}
	values := p.Config.API.Example.Merged(spec)

	var objects []kube.Object
	for _, grant := range p.Config.Install.OpenShift {
		name := p.Config.Package + "-" + grant.Name
		clusterWide := p.Meta(OpenShiftPart, "", name)
		role := roleToUseSCC(clusterWide)
		objects = append(objects, newSCC(clusterWide, grant), role)

		accounts := accountsOf(grant, values)
		for _, namespace := range p.namespacesOf(grant, values) {
			meta := p.Meta(OpenShiftPart, namespace, name)
			objects = append(objects, kube.Binding(meta, role.Ref, namespace, accounts...))
		}
	}
	return objects
}

func newSCC(meta metav1.ObjectMeta, grant config.Grant) kube.Object {
	fromNamespace := strategy{Type: "MustRunAs"}

	return kube.NewObject(kube.SCCs, &constraint{
		Header:                   kube.Header{ObjectMeta: meta},
		AllowHostPorts:           grant.HostPorts,
		AllowedCapabilities:      []string{},
		DefaultAddCapabilities:   []string{},
		RequiredDropCapabilities: []string{"ALL"},
		SeccompProfiles:          []string{"runtime/default"},
		Volumes: []string{
			"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret",
		},
		RunAsUser:          strategy{Type: "MustRunAs", UID: grant.RunAsUser},
		SELinuxContext:     fromNamespace,
		FSGroup:            fromNamespace,
		SupplementalGroups: strategy{Type: "RunAsAny"},
	})
}

// roleToUseSCC returns a ClusterRole for the SCC of its own name.
func roleToUseSCC(meta metav1.ObjectMeta) kube.Object {
	use := rbacv1.PolicyRule{
		APIGroups:     []string{kube.SCCs.Group},
		Resources:     []string{kube.SCCs.Resource},
		ResourceNames: []string{meta.Name},
		Verbs:         []string{"use"},
	}
	return kube.NewObject(kube.ClusterRoles, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{use}})
}

func accountsOf(grant config.Grant, values config.Values) []string {
	var names []string
	for _, account := range grant.Accounts {
		value, _ := values.Get(account.Value)
		renamed, _ := value.(string)
		names = append(names, cmp.Or(renamed, account.Name))
	}
	return names
}

func (p Plan) namespacesOf(grant config.Grant, values config.Values) []string {
	if grant.Namespaces == "" {
		return []string{p.Namespace}
	}

	value, _ := values.Get(grant.Namespaces)
	items, _ := value.([]any)
	var names []string
	for _, item := range items {
		name, _ := item.(string)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
