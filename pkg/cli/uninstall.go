package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
)

func uninstallCommand(a *app) *cobra.Command {
	var removal install.Removal
	var kube kubeFlags
	var destroy, yes bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Agones and the operator, and keep the game servers",
		Long: `Remove Agones's services, and then the operator, whichever route installed it.
The CRDs, Fleets and GameServers stay, unless --delete-game-servers is given and confirmed. The namespace always stays.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if removal.Config, err = config.Load(a.dir, a.configName); err != nil {
				return err
			}
			if destroy {
				removal.Confirm = func(loss string) error { return a.confirm(cmd.Context(), loss, yes) }
			}
			cluster, err := a.cluster(&kube)
			if err != nil {
				return err
			}
			found, err := cluster.Uninstall(cmd.Context(), removal)
			switch name := removal.Config.Package; {
			case err != nil:
			case !found:
				_, err = fmt.Fprintf(a.stdout, "%s is not installed\n", name)
			case destroy:
				_, err = fmt.Fprintf(a.stdout, "%s is uninstalled, with its CRDs and their objects\n", name)
			default:
				_, err = fmt.Fprintf(a.stdout, "%s is uninstalled; no object of the chart's CRDs was deleted\n", name)
			}
			return err
		},
	}
	addNamespaceFlag(cmd, &removal.Namespace)
	cmd.Flags().BoolVar(&destroy, "delete-game-servers", false, "also delete every Fleet and GameServer, players or not, and the CRDs")
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm --delete-game-servers without being asked")
	kube.add(cmd)
	cmd.Flags().SortFlags = false
	return cmd
}

func (a *app) confirm(ctx context.Context, loss string, yes bool) error {
	a.progress.Say("This deletes " + loss + ".")
	if yes {
		return nil
	}
	a.progress.Say(`Type "yes" to go on:`)
	// A read cannot be interrupted, and Ctrl-C must still end the command.
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // the end of input is no "yes"
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		if line == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("not confirmed, so nothing was removed; a script can give --yes")
}
