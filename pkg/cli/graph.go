package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/text"
)

type graphFlags struct {
	output, pkg, channel, from string
	catalog                    catalogFlags
}

var drawings = map[string]func(graph.Package) string{"text": graph.Text, "mermaid": graph.Mermaid, "svg": graph.SVG}

func graphCommand(a *app) *cobra.Command {
	var flags graphFlags
	cmd := &cobra.Command{
		Use:   "graph [CATALOG]",
		Short: "Show a catalog's channels and upgrade edges",
		Long:  "Show the channels and edges of the project's catalog, or of anyone's: a folder, a file, an OCI layout or an image.",
		Example: `  agones-olm graph -o svg > graph.svg
  agones-olm graph --from 1.52.0
  agones-olm graph quay.io/ORG/agones-operator-catalog:latest --channel stable-v1.52`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runGraph(cmd.Context(), flags, args)
		},
	}

	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: text, mermaid or svg")
	cmd.Flags().StringVar(&flags.pkg, "package", "", "the `package` to show, in a catalog of several")
	cmd.Flags().StringVar(&flags.channel, "channel", "", "show only this `channel` (default: all; with --from, the default channel)")
	cmd.Flags().StringVar(&flags.from, "from", "", "print the hops that a cluster on this `version` takes under each OLM")
	flags.catalog.add(cmd, "the `CATALOG` to show, in place of the argument; an image's tag is latest by default")
	return cmd
}

func (a *app) runGraph(ctx context.Context, flags graphFlags, args []string) error {
	hopsAsPicture := flags.from != "" && flags.output != "text"
	if drawings[flags.output] == nil || hopsAsPicture {
		return usagef("the formats are text, mermaid and svg, and --from prints only text")
	}

	catalog, err := a.catalogToDraw(flags.catalog, args)
	if err != nil {
		return err
	}
	targets, err := a.findTargets(ctx, catalog)
	if err != nil {
		return err
	}
	packages, err := lint.Graphs(targets)
	if err != nil {
		// The message may quote the catalog.
		return fmt.Errorf("%s: %s", catalog, text.Line(err.Error()))
	}

	shown, err := flags.show(packages)
	if err != nil {
		return err
	}
	_, err = io.WriteString(a.stdout, text.Block(shown))
	return err
}

// catalogToDraw returns the one that is named, or else the project's.
func (a *app) catalogToDraw(named catalogFlags, args []string) (string, error) {
	switch {
	case named.typed != "" && len(args) > 0:
		return "", usagef("name the catalog as the argument, or with --catalog; one of the two")
	case named.typed != "":
		err := named.parse()
		return cmp.Or(named.folder, named.address.String()), err
	case len(args) > 0:
		return args[0], nil
	}

	project, err := a.project("")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(a.dir, project.Paths().Catalog())
	if !onDisk(dir) {
		return "", fmt.Errorf(`there is no %s: name a catalog, or run "%s" first`, dir, a.commandLine("generate"))
	}
	return dir, nil
}

func (f graphFlags) show(all []graph.Package) (string, error) {
	packages, err := f.choose(all)
	if err != nil {
		return "", err
	}
	if f.from != "" {
		return f.showHops(packages[0])
	}

	var out strings.Builder
	for _, p := range packages {
		if f.channel != "" {
			channel, err := p.Channel(f.channel)
			if err != nil {
				return "", err
			}
			p.Channels = []graph.Channel{channel}
		}
		out.WriteString(drawings[f.output](p))
	}
	return out.String(), nil
}

// choose returns at least one package. Only the plain table can show several.
func (f graphFlags) choose(all []graph.Package) ([]graph.Package, error) {
	var chosen []graph.Package
	var names []string
	for _, p := range all {
		names = append(names, text.Line(p.Name))
		if f.pkg == "" || p.Name == f.pkg {
			chosen = append(chosen, p)
		}
	}

	needsOne := f.output != "text" || f.from != "" || f.channel != ""
	tooMany := needsOne && len(chosen) > 1
	if len(chosen) == 0 || tooMany {
		return nil, usagef("choose one package with --package: %s", strings.Join(names, ", "))
	}
	return chosen, nil
}

func (f graphFlags) showHops(p graph.Package) (string, error) {
	channel, err := p.Channel(f.channel)
	if err != nil {
		return "", err
	}
	from, err := p.Installed(f.from)
	if err != nil {
		return "", err
	}
	return graph.UpgradePath(channel, from), nil
}
