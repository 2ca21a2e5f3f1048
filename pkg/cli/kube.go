package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/agones-operator/agones-olm/pkg/kube"
)

// kubeFlags say which cluster to talk to, as kubectl's do.
type kubeFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	timeout    time.Duration
}

func (f *kubeFlags) addKubeconfig(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `FILE` (default: $KUBECONFIG, or ~/.kube/config)")
}

func (f *kubeFlags) add(cmd *cobra.Command) {
	f.addKubeconfig(cmd)
	names := clientcmd.RecommendedConfigOverrideFlags("")
	// The context's namespace is where someone happens to be working, not where an operator belongs.
	names.ContextOverrideFlags.Namespace.LongName = ""
	// No API server takes these any more.
	names.AuthOverrideFlags.Username.LongName = ""
	names.AuthOverrideFlags.Password.LongName = ""
	clientcmd.BindOverrideFlags(&f.overrides, cmd.Flags(), names)
	cmd.Flags().DurationVar(&f.timeout, "timeout", 5*time.Minute, "how long to wait for each phase")
}

func addNamespaceFlag(cmd *cobra.Command, namespace *string) {
	set := func(text string) error {
		if len(validation.IsDNS1123Label(text)) > 0 {
			return errors.New("want lower-case letters, digits and '-'")
		}
		*namespace = text
		return nil
	}
	cmd.Flags().VarP(parsed("string", set), "namespace", "n",
		"`NAMESPACE` of the operator and its resource (default: the config's, agones-system)")
}

func (f *kubeFlags) restConfig() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	rules.MigrationRules = nil // they would write to the home folder
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: give --kubeconfig, or set KUBECONFIG")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}

	config.UserAgent = "agones-olm"
	config.QPS = 50
	config.Burst = 100
	// The warnings are of formats in upstream's CRDs, hundreds of times over.
	config.WarningHandler = rest.NoWarnings{}
	if config.Timeout == 0 {
		config.Timeout = time.Minute
	}
	return config, nil
}

func (a *app) cluster(f *kubeFlags) (kube.Cluster, error) {
	if f.timeout <= 0 {
		return kube.Cluster{}, usagef("--timeout must be more than 0")
	}
	config, err := f.restConfig()
	if err != nil {
		return kube.Cluster{}, err
	}
	return kube.Connect(config, f.timeout, a.progress.Say)
}
