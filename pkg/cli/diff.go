package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

var diffFormats = map[string]func(diff.Report) string{
	"text":     diff.Report.Text,
	"markdown": func(r diff.Report) string { return r.Document().Markdown() },
}

func diffCommand(a *app) *cobra.Command {
	var output string
	var origins release.Origins
	cmd := &cobra.Command{
		Use:   "diff FROM TO",
		Short: "Show what changes between two versions",
		Long: `Show what changes between two versions: Kubernetes range, images, RBAC, objects, values and CRDs.
CRD changes that OLM v0 or OLM v1's preflight would refuse are marked.
A version that the registry has is taken as it is published. Any other is generated, and a chart that the project lacks is fetched, and not kept.`,
		Example: `  agones-olm diff 1.59.0 1.60.0 -o markdown
  agones-olm diff 1.60.0 1.60.0-1 --registry quay.io/ORG`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runDiff(cmd.Context(), args[0], args[1], output, origins)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "text", "`format`: text or markdown")
	addRegistryFlag(cmd, &origins.Registry)
	addRepoFlag(cmd, &origins.Repo)
	return cmd
}

func (a *app) runDiff(ctx context.Context, fromText, toText, output string, origins release.Origins) error {
	format := diffFormats[output]
	if format == nil {
		return usagef("there is no output format %q; choose from text, markdown", output)
	}
	from, fromErr := version.Parse(fromText)
	to, toErr := version.Parse(toText)
	if err := errors.Join(fromErr, toErr); err != nil {
		return usageError{err}
	}

	project, err := a.project(origins.Registry)
	if err != nil {
		return err
	}
	report, err := project.CompareVersions(ctx, from, to, origins)
	if err != nil {
		return err
	}
	_, err = io.WriteString(a.stdout, text.Block(format(report)))
	return err
}
