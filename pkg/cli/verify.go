package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
)

func verifyCommand(a *app) *cobra.Command {
	var where, output string
	var signer verifyFlags
	var operands bool
	named := &catalogFlags{}
	cmd := &cobra.Command{
		Use:   "verify --registry HOST/NAMESPACE",
		Short: "Check that all a catalog leads to is there, unchanged and signed",
		Long: `Download and hash the catalog, and every bundle and operator that it lists. With --key or --certificate-identity, each must also have
a signature, an SBOM and provenance by that signer. The exit status is 1 if anything is missing, changed or unsigned.`,
		Example: `  agones-olm verify --registry quay.io/YOUR-ORGANISATION --key cosign.pub
  agones-olm verify --registry oci:transfer --operands
  agones-olm verify --catalog quay.io/ORG/catalog --package widgets`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkReportFormat(output); err != nil {
				return err
			}
			if named.typed != "" {
				return a.verifyCatalog(cmd.Context(), named, signer, operands, output)
			}
			place, err := registry.ParsePlace(where)
			if err != nil {
				return usagef("--registry: %w", err)
			}
			project, err := a.project(place.Namespace)
			if err != nil {
				return a.abort(output, err)
			}
			key, err := signer.load()
			if err != nil {
				return a.abort(output, err)
			}

			found, err := project.Verify(cmd.Context(), place, key, operands)
			return a.printReport(output, found, func(t *summaryText) { t.describeVerification(found, err == nil, "ours are") }, err)
		},
	}

	cmd.Flags().StringVar(&where, "registry", "", "what to check, as `HOST/NAMESPACE` or oci:FOLDER")
	signer.add(cmd)
	cmd.Flags().BoolVar(&operands, "operands", false, "also look for the images that the chart runs: in a mirror, or else where the catalog names them")
	addReportFlag(cmd, &output)
	named.addInPlaceOfRegistry(cmd, imageCatalogUsage)
	return cmd
}

func (a *app) verifyCatalog(ctx context.Context, where *catalogFlags, signer verifyFlags, operands bool, output string) error {
	if err := where.parseImage(); err != nil {
		return err
	}
	opened, catalogErr := a.catalog(where, "")
	key, keyErr := signer.load()
	if err := cmp.Or(catalogErr, keyErr); err != nil {
		return a.abort(output, err)
	}
	found, err := opened.Verify(ctx, key, operands)
	return a.printReport(output, found, func(t *summaryText) { t.describeVerification(found, err == nil, "the catalog is") }, err)
}

func (t *summaryText) describeVerification(v *release.Verification, sound bool, whichAre string) {
	if v.Catalog != "" {
		t.linef("Catalog:   %s, with %s", v.Catalog, text.Count(v.Builds, "build"))
	}
	for _, problem := range v.Problems {
		t.linef("Problem:   %s", text.Line(problem.String()))
	}

	switch {
	case !sound:
	case v.Key == "":
		t.linef("Verified:  %s there and unchanged. Signatures are checked only with --key or --certificate-identity", text.Count(v.Images, "image"))
	default:
		t.linef("Verified:  %s there and unchanged; %s signed by %s", text.Count(v.Images, "image"), whichAre, v.Key)
	}
}
