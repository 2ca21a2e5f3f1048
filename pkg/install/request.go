package install

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Method is how the operator is installed.
type Method string

// The methods, as --via names them.
const (
	OLM       Method = "olm"
	OLMv1     Method = "olmv1"
	Manifests Method = "manifests"
)

// ClusterType says whether pods need security context constraints.
type ClusterType string

// The cluster types, as --cluster-type names them.
const (
	Kubernetes ClusterType = "kubernetes"
	OpenShift  ClusterType = "openshift"
)

// Request is what the user asked for. What is left empty is detected, or stays as the cluster has it.
type Request struct {
	Config    *config.Config
	Namespace string
	Method    Method
	Version   *version.Version
	// ExactBuild says that Version is a build, and does not stand for its latest rebuild.
	ExactBuild bool
	Settings
	// ResetOptions forgets the options of the earlier install.
	ResetOptions bool
	// ForgetKey stops verifying with the key of the earlier install.
	ForgetKey      bool
	keyIsInherited bool
	// WaivePreflight names the one hop for which OLM v1's CRD check is turned off, if the cluster's objects fit it.
	WaivePreflight *version.Version
	// Name is that of the operator's resource.
	Name   string
	Values Values
	// TakeOver adopts a release that runs without the operator, if Confirm agrees to what would differ.
	TakeOver bool
	Confirm  func(Preview) error

	// Find returns the versions that a registry has. Given no registry, it prefers the project if that has the version.
	Find func(ctx context.Context, registry string, wanted *version.Version) (*Available, error)
	// Verify fails unless the key has signed all that Find has found.
	Verify func(context.Context, *Available, *sign.PublicKey) error
	// Show gets the state of a release to which there is no change to make.
	Show func(Glance)
	// Say reports a phase or a warning.
	Say func(text string)
}

// UsageError is a fault in the flags that shows only once the method or the bundle is known.
type UsageError struct{ error }

// usageErrorf makes a UsageError.
func usageErrorf(format string, args ...any) error {
	return UsageError{fmt.Errorf(format, args...)}
}
