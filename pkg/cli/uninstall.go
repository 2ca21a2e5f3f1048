package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
)

type uninstallFlags struct {
	namespace    string
	destroy, yes bool
	kube         kubeFlags
}

func uninstallCommand(a *app) *cobra.Command {
	var flags uninstallFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Agones and the operator, and keep the game servers",
		Long: `Remove Agones's services, and then the operator, however it was installed.
The CRDs, Fleets and GameServers stay, unless --delete-game-servers is given and confirmed. The namespace always stays.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.runUninstall(cmd.Context(), &flags)
		},
	}

	addNamespaceFlag(cmd, &flags.namespace)
	cmd.Flags().BoolVar(&flags.destroy, "delete-game-servers", false, "also delete every Fleet and GameServer, players or not, and the CRDs")
	cmd.Flags().BoolVar(&flags.yes, "yes", false, "confirm --delete-game-servers without being asked")
	flags.kube.add(cmd)
	cmd.Flags().SortFlags = false
	return cmd
}

func (a *app) runUninstall(ctx context.Context, flags *uninstallFlags) error {
	cfg, err := config.Load(a.dir, a.configName)
	if err != nil {
		return err
	}
	removal := install.Removal{Config: cfg, Namespace: flags.namespace, Say: a.progress.Say}
	if flags.destroy {
		removal.Confirm = func(loss string) error { return a.confirm(ctx, "This deletes "+loss+".", "removed", flags.yes) }
	}

	cluster, err := a.cluster(&flags.kube)
	if err != nil {
		return err
	}
	found, err := install.Uninstall(ctx, cluster, removal)
	if err != nil {
		return err
	}

	var outcome string
	switch {
	case !found:
		outcome = "is not installed"
	case flags.destroy:
		outcome = "is uninstalled, with its CRDs and their objects"
	default:
		outcome = "is uninstalled; no object of the chart's CRDs was deleted"
	}
	_, err = fmt.Fprintln(a.stdout, cfg.Package, outcome)
	return err
}

func (a *app) confirm(ctx context.Context, effect, undone string, yes bool) error {
	a.progress.Say(effect)
	if yes {
		return nil
	}
	a.progress.Say(`Type "yes" to go on:`)
	if a.readLine(ctx) == "yes" {
		return nil
	}
	return fmt.Errorf("not confirmed, so nothing was %s; a script can give --yes", undone)
}
