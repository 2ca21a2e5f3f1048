package cli

import "github.com/spf13/cobra"

// Commands lets the probe see the commands that Run keeps to itself.
func Commands() *cobra.Command { return (&app{}).root() }
