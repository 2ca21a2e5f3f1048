package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
)

func statusCommand(a *app) *cobra.Command {
	flags := &stageFlags{}
	var keyName string
	cmd := &cobra.Command{
		Use:   "status --registry HOST/NAMESPACE",
		Short: "List every published build, and what would differ if it were built today",
		Long: `List every build that was published: its images, its runtime, whether it is signed, deprecated or withdrawn,
and what a rebuild would change. Charts that the project lacks are fetched to compare with, and not kept.`,
		Example: `  agones-olm status --registry quay.io/YOUR-ORGANISATION --key cosign.pub`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.parseForReport(cmd); err != nil {
				return err
			}
			project, err := flags.open(a, cmd)
			if err != nil {
				return a.abort(flags.output, err)
			}
			key, err := loadPublicKey(keyName)
			if err != nil {
				return a.abort(flags.output, err)
			}

			status, err := project.Status(cmd.Context(), release.StatusRequest{Registry: flags.Registry, Repo: flags.Repo, Key: key})
			return a.printReport(flags.output, status, func(t *summaryText) { t.describeStatus(status) }, err)
		},
	}

	cmd.Flags().StringVar(&flags.Registry, "registry", "", "`HOST/NAMESPACE` that was released to")
	addKeyFlag(cmd, &keyName)
	addRepoFlag(cmd, &flags.Repo)
	addReportFlag(cmd, &flags.output)
	cobra.CheckErr(cmd.MarkFlagRequired("registry"))
	return cmd
}

func (t *summaryText) describeStatus(s *release.Status) {
	if s.Catalog == nil {
		return
	}
	t.linef("Catalog:   %s, at %s", s.Catalog.Image, s.Catalog.Digest)
	t.linef("           base %s; signed: %s", orDash(s.Catalog.Base), s.Catalog.Signed)
	if len(s.Catalog.Differs) > 0 {
		t.linef("           its base image has moved, and the next release or rebuild that publishes takes the new one")
	}
	t.linef("")

	table := tabwriter.NewWriter(&t.Builder, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = text.Line(orDash(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a Builder does not fail
	}

	row("BUILD", "OPERATOR", "BUNDLE", "DATE", "RUNTIME", "GO", "HELM", "SIGNED", "DIFFERS TODAY", "STATE")
	for _, b := range s.Builds {
		date := ""
		if !b.Date.IsZero() {
			date = b.Date.Format(time.DateOnly)
		}
		row(b.Version.String(), shortDigest(b.OperatorImage), shortDigest(b.BundleImage), date,
			b.Runtime.Name, b.Runtime.Go, b.Runtime.Helm, string(b.Signed), strings.Join(b.Differs, ", "), stateOf(b))
	}
	_ = table.Flush()
}

func orDash(cell string) string { return cmp.Or(cell, "-") }

func shortDigest(image string) string {
	return fmt.Sprintf("%.12s", strings.TrimPrefix(imageref.Digest(image), "sha256:"))
}

func stateOf(b release.BuildStatus) string {
	switch {
	case b.Withdrawn != "":
		return "withdrawn: " + b.Withdrawn
	case b.Deprecated != "":
		return "deprecated: " + b.Deprecated
	}
	return "current"
}
