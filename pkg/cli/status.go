package cli

import (
	"cmp"
	"context"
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
	flags, where := &stageFlags{}, &catalogFlags{}
	var signer verifyFlags
	cmd := &cobra.Command{
		Use:   "status --registry HOST/NAMESPACE",
		Short: "List every published build, and what would differ if it were built today",
		Long: `List every build that was published: its images, its runtime, whether it is signed, tested, deprecated or withdrawn,
and what a rebuild would change. Charts that the project lacks are fetched to compare with, and not kept.`,
		Example: `  agones-olm status --registry quay.io/YOUR-ORGANISATION --key cosign.pub
  agones-olm status --registry quay.io/YOUR-ORGANISATION -o html >index.html
  agones-olm status --catalog quay.io/ORG/catalog --package widgets`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			asPage := flags.output == "html" && where.typed == ""
			if asPage {
				flags.output = "text" // for what goes wrong before there is a page
			}
			if err := flags.parseForReport(cmd); err != nil {
				return err
			}
			if where.typed != "" {
				return a.catalogStatus(cmd.Context(), where, signer, flags.output)
			}
			project, err := flags.open(a, cmd)
			if err != nil {
				return a.abort(flags.output, err)
			}
			key, err := signer.load()
			if err != nil {
				return a.abort(flags.output, err)
			}

			request := release.StatusRequest{Registry: flags.Registry, Repo: flags.Repo, Key: key}
			if asPage {
				return a.printPage(cmd.Context(), project, request)
			}
			status, err := project.Status(cmd.Context(), request)
			return a.printReport(flags.output, status, func(t *summaryText) { t.describeStatus(status) }, err)
		},
	}

	cmd.Flags().StringVar(&flags.Registry, "registry", "", "`HOST/NAMESPACE` that was released to")
	signer.add(cmd)
	addRepoFlag(cmd, &flags.Repo)
	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: text or json; with --registry, also html for a page with each upgrade's changes")
	where.addInPlaceOfRegistry(cmd, imageCatalogUsage)
	return cmd
}

func (a *app) catalogStatus(ctx context.Context, where *catalogFlags, signer verifyFlags, output string) error {
	if err := where.parseImage(); err != nil {
		return err
	}
	opened, key, err := a.catalogWithKey(where, signer)
	if err != nil {
		return a.abort(output, err)
	}
	contents, err := opened.Status(ctx, key)
	return a.printReport(output, contents, func(t *summaryText) { t.describeContents(contents) }, err)
}

func (t *summaryText) describeContents(c *release.Contents) {
	rows := [][]string{{"PACKAGE", "BUNDLE", "VERSION", "DIGEST", "CHANNELS", "STATE"}}
	for _, b := range c.Bundles {
		rows = append(rows, []string{b.Package, b.Name, b.Version, shortDigest(b.Image), strings.Join(b.Channels, ", "), stateOf(b.Withdrawn, b.Deprecated)})
	}
	t.describeListing(c.Catalog, rows)
}

func (t *summaryText) describeListing(c *release.CatalogStatus, rows [][]string) {
	if c == nil {
		return
	}
	t.linef("Catalog:   %s, at %s", c.Image, c.Digest)
	t.linef("           base %s; signed: %s", orDash(c.Base), c.Signed)
	if len(c.Differs) > 0 {
		t.linef("           its base image has moved, and the next release or rebuild that publishes takes the new one")
	}
	t.linef("")

	table := tabwriter.NewWriter(&t.Builder, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = text.Line(orDash(cell))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a Builder does not fail
	}
	_ = table.Flush()
}

func (t *summaryText) describeStatus(s *release.Status) {
	rows := [][]string{{"BUILD", "OPERATOR", "BUNDLE", "DATE", "RUNTIME", "GO", "HELM", "SIGNED", "TESTED ON", "DIFFERS TODAY", "STATE"}}
	for _, b := range s.Builds {
		date, tested := "", ""
		if b.Tested != nil {
			tested = b.Tested.Kubernetes
		}
		if !b.Date.IsZero() {
			date = b.Date.Format(time.DateOnly)
		}
		rows = append(rows, []string{
			b.Version.String(), shortDigest(b.OperatorImage), shortDigest(b.BundleImage), date,
			b.Runtime.Name, b.Runtime.Go, b.Runtime.Helm, string(b.Signed), tested, strings.Join(b.Differs, ", "), stateOf(b.Withdrawn, b.Deprecated),
		})
	}
	t.describeListing(s.Catalog, rows)
}

func orDash(cell string) string { return cmp.Or(cell, "-") }

func shortDigest(image string) string {
	return fmt.Sprintf("%.12s", strings.TrimPrefix(imageref.Digest(image), "sha256:"))
}

func stateOf(withdrawn, deprecated string) string {
	switch {
	case withdrawn != "":
		return "withdrawn: " + withdrawn
	case deprecated != "":
		return "deprecated: " + deprecated
	}
	return "current"
}
