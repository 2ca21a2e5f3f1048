package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/graph/draw"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
)

type graphFlags struct{ output, pkg, channel, from string }

var drawings = map[string]func(graph.Package) string{"text": draw.Text, "mermaid": draw.Mermaid, "svg": draw.SVG}

func graphCommand(a *app) *cobra.Command {
	var flags graphFlags
	cmd := &cobra.Command{
		Use:   "graph [CATALOG]",
		Short: "Show a catalog's channels and upgrade edges",
		Long:  "Show the channels and edges of the project's catalog, or of anyone's: a folder, a file, an OCI layout or an image.",
		Example: `  agones-olm graph -o svg > graph.svg
  agones-olm graph --from 1.52.0
  agones-olm graph quay.io/agones-operator/agones-operator-catalog:latest --channel stable-v1.52`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if drawings[flags.output] == nil || flags.from != "" && flags.output != "text" {
				return usagef("the formats are text, mermaid and svg, and --from prints only text")
			}
			packages, err := a.graphs(cmd, args)
			if err != nil {
				return err
			}
			shown, err := flags.show(packages)
			if err == nil {
				_, err = io.WriteString(a.stdout, text.Block(shown))
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: text, mermaid or svg")
	cmd.Flags().StringVar(&flags.pkg, "package", "", "the `package` to show, in a catalog of several")
	cmd.Flags().StringVar(&flags.channel, "channel", "", "show only this `channel` (default: all; with --from, the default channel)")
	cmd.Flags().StringVar(&flags.from, "from", "", "print the hops that a cluster on this `version` takes under each OLM")
	return cmd
}

func (a *app) graphs(cmd *cobra.Command, args []string) ([]graph.Package, error) {
	if len(args) == 0 {
		project, err := a.project("")
		if err != nil {
			return nil, err
		}
		if args = []string{filepath.Join(a.dir, project.CatalogDir())}; !onDisk(args[0]) {
			return nil, fmt.Errorf("there is no %s: name a catalog, or run \"%s\" first", args[0], a.commandLine("generate"))
		}
	}
	targets, err := a.findTargets(cmd.Context(), args...)
	if err != nil {
		return nil, err
	}
	packages, err := check.Graphs(targets)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	return packages, nil
}

func (f graphFlags) show(packages []graph.Package) (string, error) {
	var names []string
	for _, p := range packages {
		names = append(names, p.Name)
	}
	packages = slices.DeleteFunc(packages, func(p graph.Package) bool { return f.pkg != "" && p.Name != f.pkg })
	if needsOne := f.output != "text" || f.from != "" || f.channel != ""; len(packages) == 0 || needsOne && len(packages) > 1 {
		return "", usagef("choose one package with --package: %s", strings.Join(names, ", "))
	}
	if f.from != "" || f.channel != "" {
		channel, err := packages[0].Channel(f.channel)
		if err != nil {
			return "", err
		}
		if f.from != "" {
			from, err := packages[0].Installed(f.from)
			return draw.Hops(channel, from), err
		}
		packages[0].Channels = []graph.Channel{channel}
	}
	var out strings.Builder
	for _, p := range packages {
		out.WriteString(drawings[f.output](p))
	}
	return out.String(), nil
}
