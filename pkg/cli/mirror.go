package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// mirrorFlags are the flags of "mirror", as typed.
type mirrorFlags struct {
	mirror.Request
	versions, loginFor, filesDir, output string
	key                                  verifyFlags
	signKey                              signFlags
	catalog                              catalogFlags
}

func mirrorCommand(a *app) *cobra.Command {
	f := &mirrorFlags{}
	cmd := &cobra.Command{
		Use:   "mirror SOURCE DESTINATION",
		Short: "Copy a catalog and all that it leads to, with signatures",
		Long: `Copy a catalog, its bundles and operators and their signatures, and verify both ends. Each end is HOST/NAMESPACE or oci:FOLDER.
What the destination has is not copied again. For a registry, it also writes the files that a cluster needs to pull from there.
With --catalog, that is the source, and the destination is the only argument.`,
		Example: `  agones-olm mirror quay.io/YOUR-ORGANISATION oci:transfer --key cosign.pub --operands
  agones-olm mirror oci:transfer registry.example.com/games --key cosign.pub --operands
  agones-olm mirror quay.io/YOUR-STAGING quay.io/YOUR-ORGANISATION --rewrite --sign-key cosign.key
  agones-olm mirror --catalog quay.io/ORG/catalog --package widgets registry.example.com/games --operands`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.catalog.typed != "" {
				return cobra.ExactArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.parse(args); err != nil {
				return err
			}
			source, err := f.open(a)
			if err == nil {
				err = f.loadKeys()
			}
			if err != nil {
				return a.abort(f.output, err)
			}

			if !cmd.Flags().Changed("cluster-files") {
				f.filesDir = filepath.Join(a.dir, f.filesDir)
			}
			done, err := source.Mirror(cmd.Context(), f.Request, f.filesDir)
			return a.printReport(f.output, done, func(t *summaryText) { t.describeMirroring(done) }, err)
		},
	}

	flags := cmd.Flags()
	addRangeFlag(cmd, &f.versions, "keep only this `RANGE`, what the destination has, and the hops between them")
	flags.BoolVar(&f.Operands, "operands", false, "also copy the images that the chart runs, now and in later runs")
	flags.BoolVar(&f.Rewrite, "rewrite", false, "promote: make bundles and a catalog that name the destination, and not the source")
	flags.BoolVar(&f.Strand, "strand", false, "go ahead though the source has withdrawn the builds that the destination's clusters would upgrade through")
	flags.StringVar(&f.filesDir, "cluster-files", "cluster", "`folder` for the files that lead a cluster to the destination; by default in the project")
	flags.StringVar(&f.loginFor, "registry", "", "`HOST/NAMESPACE` that REGISTRY_USERNAME is for (default: the destination, unless that is a folder)")
	f.key.add(cmd)
	addSignKeyFlag(cmd, &f.signKey)
	addDryRunFlag(cmd, &f.DryRun)
	addReportFlag(cmd, &f.output)
	f.catalog.addWithPackage(cmd, "copy anyone's catalog: an `IMAGE` by tag or digest, or oci:FOLDER:NAME")
	cmd.MarkFlagsMutuallyExclusive("catalog", "rewrite")
	cmd.MarkFlagsMutuallyExclusive("catalog", "versions")
	return cmd
}

// mirrorSource is a project's package, or anyone's catalog.
type mirrorSource interface {
	Mirror(ctx context.Context, request mirror.Request, filesDir string) (*release.Mirroring, error)
}

func (f *mirrorFlags) open(a *app) (mirrorSource, error) {
	if f.catalog.typed != "" {
		return a.catalog(&f.catalog, f.loginFor)
	}
	return a.project(f.loginFor)
}

func (f *mirrorFlags) parseSource(typed string) (err error) {
	switch {
	case f.catalog.typed != "":
		err = f.catalog.parseImage()
		f.Source = f.catalog.address.Place
		return err
	case f.catalog.pkg != "":
		return usagef("--package needs --catalog")
	}
	f.Source, err = registry.ParsePlace(typed)
	if err != nil {
		return usagef("the source: %w", err)
	}
	return nil
}

func (f *mirrorFlags) parse(args []string) (err error) {
	if err := checkReportFormat(f.output); err != nil {
		return err
	}
	f.Versions, err = version.ParseRange(f.versions)
	if err != nil {
		return usagef("--versions: %w", err)
	}
	if err := f.parseSource(args[0]); err != nil {
		return err
	}
	f.Destination, err = registry.ParsePlace(args[len(args)-1])
	if err != nil {
		return usagef("the destination: %w", err)
	}

	toFolder := f.Destination.Folder != ""
	switch {
	case f.Source.Namespace == f.Destination.Namespace && filepath.Clean(f.Source.Folder) == filepath.Clean(f.Destination.Folder):
		return usagef("the source and the destination are the same")
	case f.Rewrite && toFolder:
		return usagef("--rewrite needs a registry to name: copy to the folder as it is, and rewrite on the way out of it")
	case f.filesDir == "":
		return usagef("--cluster-files: the name is empty")
	case f.loginFor != "":
		f.loginFor, err = config.ParseRegistry(f.loginFor)
	case toFolder:
		f.loginFor = f.Source.Namespace
	default:
		f.loginFor = f.Destination.Namespace
	}
	if err != nil {
		return usagef("--registry: %w", err)
	}
	return nil
}

func (f *mirrorFlags) loadKeys() (err error) {
	f.Key, err = f.key.load()
	if err != nil {
		return err
	}
	f.SignKey, err = loadSignKey(f.signKey)
	return err
}

func (t *summaryText) describeMirroring(m *release.Mirroring) {
	if m.Catalog == nil {
		return
	}
	if len(m.Versions) > 0 {
		t.linef("Builds:    %s", text.Span(m.Versions))
	}
	if len(m.Hops) > 0 {
		t.linef("Hops:      %s, outside the range, so that every cluster can upgrade", text.Span(m.Hops))
	}

	if m.DryRun {
		for _, image := range m.Copied {
			t.linef("Copy:      %s", image)
		}
	} else {
		t.linef("Copied:    %s; %d from before", text.Count(len(m.Copied), "image"), m.Kept)
	}
	t.describeCatalog(m.Catalog, m.DryRun)
	if m.Catalog.SignedBy != "" {
		t.linef("Key:       %s", m.Catalog.SignedBy)
	}
	for _, file := range m.Files {
		t.linef("File:      %s", file)
	}
}
