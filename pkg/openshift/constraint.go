package openshift

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Constraint has the fields that OpenShift's CRD requires, even when they are empty. OpenShift's own type would add
// its whole API module to every first build.
type Constraint struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`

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

// Constraint returns the grant's SCC. It is restricted-v2, but for the UID and the host ports.
func (p Policy) Constraint(g Grant) *Constraint {
	fromNamespace := strategy{Type: "MustRunAs"}

	return &Constraint{
		TypeMeta:                 metav1.TypeMeta{APIVersion: SCCResource.GroupVersion().String(), Kind: "SecurityContextConstraints"},
		ObjectMeta:               metav1.ObjectMeta{Name: g.Name, Labels: p.Labels},
		AllowHostPorts:           g.HostPorts,
		AllowedCapabilities:      []string{},
		DefaultAddCapabilities:   []string{},
		RequiredDropCapabilities: []string{"ALL"},
		SeccompProfiles:          []string{"runtime/default"},
		Volumes: []string{
			"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "persistentVolumeClaim", "projected", "secret",
		},
		RunAsUser:          strategy{Type: "MustRunAs", UID: g.RunAsUser},
		SELinuxContext:     fromNamespace,
		FSGroup:            fromNamespace,
		SupplementalGroups: strategy{Type: "RunAsAny"},
	}
}
