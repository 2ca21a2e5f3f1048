package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
)

func initCommand(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a built-in config into the project, for editing",
		Long: `Write the built-in config that --config names to config/, with the files that it uses and the JSON Schema.

To change only a few keys, and keep getting the built-in config's updates, write config/agones.yaml
yourself instead: "formatVersion: 1", "extends: agones", and those keys.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			written, err := config.Init(a.dir, a.configName, force)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "Wrote %s\nNext: edit the config, then run\n  %s\n", strings.Join(written, "\n      "), a.commandLine("release"))
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "overwrite files that exist")
	return cmd
}
