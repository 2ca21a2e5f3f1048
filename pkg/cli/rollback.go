package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/text"
)

func rollbackCommand(a *app) *cobra.Command {
	var request install.Request
	var kube kubeFlags
	cmd := &cobra.Command{
		Use:   "rollback",
		Short: "Go back to the last revision that was ready",
		Long: `Take back a bad edit or a bad upgrade, and wait until the revision before it runs again.
The operator, the CRDs, the certificates and the resource's spec stay as they are. The next edit or upgrade ends the rollback.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNameFlags(cmd, "name"); err != nil {
				return err
			}
			cfg, err := config.Load(a.dir, a.configName)
			if err != nil {
				return err
			}
			cluster, err := a.cluster(&kube)
			if err != nil {
				return err
			}

			request.Config, request.Say = cfg, a.progress.Say
			resource, err := install.Rollback(cmd.Context(), cluster, request)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "Rolled back to %s\nThe spec is not applied until you edit it, or upgrade\n", text.Line(resource.Deployed()))
			return err
		},
	}

	addNamespaceFlag(cmd, &request.Namespace)
	cmd.Flags().StringVar(&request.Name, "name", "", "`NAME` of the resource, if the namespace has several")
	kube.add(cmd)
	cmd.Flags().SortFlags = false
	return cmd
}
