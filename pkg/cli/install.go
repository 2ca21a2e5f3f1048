package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/install"
)

func installCommand(a *app) *cobra.Command {
	var request install.Request
	var kube kubeFlags
	var output string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade the operator and Agones on a cluster",
		Long: `Install the operator, create its resource, and wait until Agones has rolled out.
Run it again to change options or values, or to upgrade with a newer --version, one minor at a time.
What you leave out stays as the earlier install had it.`,
		Example: `  agones-olm install --registry quay.io/agones-operator --values values.yaml
  agones-olm install --version 1.60.0                    # upgrade
  agones-olm install --set agones.ping.install=false     # change one value
  agones-olm install --via olm --version 1.60.0 -o yaml  # only print`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for flag, name := range map[string]string{"name": request.Name, "service-account": request.ServiceAccount, "channel": request.Channel} {
				if cmd.Flags().Changed(flag) && len(validation.IsDNS1123Subdomain(name)) > 0 {
					return usagef("--%s: %q must be lower-case letters, digits, '-' and '.'", flag, name)
				}
			}
			if err := a.complete(&request); err != nil {
				return err
			}
			if output != "" {
				text, err := install.Print(cmd.Context(), request)
				return a.emit("", text, asUsage(err))
			}
			cluster, err := a.cluster(&kube)
			if err != nil {
				return err
			}
			result, err := cluster.Install(cmd.Context(), request)
			if err != nil {
				return asUsage(err)
			}
			_, err = fmt.Fprintf(a.stdout, "%s %s is running as %s/%s, installed via %s\n",
				request.Config.API.Kind, result.Version, result.Namespace, result.Name, result.Route)
			return err
		},
	}
	flags := cmd.Flags()
	addChoiceFlag(cmd, &request.Route, "via", "`ROUTE`: olm, olmv1 or manifests (default: the first of them that the cluster has)", install.OLM, install.OLMv1, install.Manifests)
	addVersionFlag(cmd, &request.Version, "`VERSION` to install or upgrade to (default: the installed one, or else the channel's newest)")
	flags.StringVar(&request.Channel, "channel", "", "`CHANNEL` to follow, such as stable-v1.60 (default stable)")
	addChoiceFlag(cmd, &request.Approval, "approval", "`MODE` of later upgrades under OLM: Manual or Automatic (default Manual)", v1alpha1.ApprovalManual, v1alpha1.ApprovalAutomatic)
	flags.StringVar(&request.ServiceAccount, "service-account", "", "`NAME` of the account that OLM v1 installs with, up to its version 1.10")
	flags.StringVar(&request.Name, "name", "", "`NAME` of the resource, and so of its Helm release (default: the existing one, or agones)")
	flags.VarP(parsed("stringArray", func(name string) error {
		text, err := a.readValues(name)
		if err != nil {
			return err
		}
		return request.Values.AddFile(text)
	}), "values", "f", "`FILE` of chart values, or - for stdin, to be the resource's spec; repeatable")
	flags.Var(parsed("stringArray", request.Values.AddSet), "set", "change values as Helm does, by `PATH=VALUE,...`; repeatable")
	flags.BoolVar(&request.ResetOptions, "reset-options", false, "forget the operator options of the earlier install")
	flags.VarP(parsed("string", func(format string) error {
		if output = format; format != "yaml" {
			return errors.New("the only format is yaml")
		}
		return nil
	}), "output", "o", "print the objects in this `format`, yaml, and ask no cluster")
	addOperatorFlags(cmd, &request)
	kube.add(cmd)
	flags.SortFlags = false // kubectl's many flags would bury ours
	return cmd
}

func (a *app) readValues(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(a.stdin)
	}
	return os.ReadFile(name)
}
