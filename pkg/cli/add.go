package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/release"
)

const anyCatalogUsage = "the catalog, as an `IMAGE` with its tag (default: latest), a folder of catalog files, or opm's basic template"

func addCommand(a *app) *cobra.Command {
	flags, where := &stageFlags{}, &catalogFlags{}
	var request release.AddRequest
	cmd := &cobra.Command{
		Use:   "add BUNDLE... --catalog IMAGE|FOLDER",
		Short: "Add anyone's bundles to any catalog, check it and push it",
		Long: `Add bundles, as folders or images, to a catalog, which is made if there is none. A folder is pushed as PACKAGE-bundle.
Upgrade edges come from the CSV where it has them, and else from the versions. Nothing else in the catalog changes.
Only what would block an install or strand a cluster stops it.
` + loginHelp,
		Example: `  agones-olm add ./bundle --catalog quay.io/ORG/catalog
  agones-olm add quay.io/ORG/widgets-bundle:v1.4.0 --catalog quay.io/ORG/catalog --channel candidate
  agones-olm add ./bundle --catalog ./catalog --registry quay.io/ORG`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := flags.parseForCatalog(cmd, where); err != nil {
				return err
			}
			request.Bundles, err = parseBundles(args)
			if err != nil {
				return err
			}
			opened, options, err := flags.openCatalog(a, where)
			if err != nil {
				return a.abort(flags.output, err)
			}

			done, err := opened.Add(cmd.Context(), request, options)
			return a.printEditing(flags.output, done, err)
		},
	}

	where.add(cmd, anyCatalogUsage)
	addChannelsFlag(cmd, &request.Channels, "channel", "`channels` to add to (default: those of the bundle's annotations)")
	addDefaultChannelFlag(cmd, &request.DefaultChannel)
	cmd.Flags().BoolVar(&request.BundleObjects, "bundle-objects", false, "write olm.bundle.object, for OpenShift before 4.17 (default: as the package's newest bundle has it)")
	cmd.Flags().StringVar(&flags.Registry, "registry", "", "where to push bundle folders, as `HOST/NAMESPACE` (default: beside the catalog's image)")
	cmd.Flags().StringSliceVar(&flags.platforms, "platform", nil, "`platforms` of a new catalog's image, or with --catalog-base (default: linux/amd64,linux/arm64)")
	addCatalogBaseFlag(cmd, &flags.CatalogBase)
	addDryRunFlag(cmd, &flags.DryRun)
	addSignKeyFlag(cmd, &flags.signKey)
	addSkipFlag(cmd, &flags.skip)
	addReportFlag(cmd, &flags.output)
	cobra.CheckErr(cmd.MarkFlagRequired("catalog"))
	return cmd
}

func parseBundles(args []string) ([]release.BundleSource, error) {
	var sources []release.BundleSource
	for _, arg := range args {
		if isPath(arg) {
			sources = append(sources, release.BundleSource{Folder: arg})
			continue
		}
		image, err := config.ParseImage(arg)
		if err != nil {
			return nil, usagef("%w", err)
		}
		sources = append(sources, release.BundleSource{Image: image})
	}
	return sources, nil
}

// parseForCatalog is parse for a command that changes the catalog which --catalog names.
func (f *stageFlags) parseForCatalog(cmd *cobra.Command, where *catalogFlags) error {
	f.hasCatalog = true
	if err := cmp.Or(f.parseForReport(cmd), where.parse()); err != nil {
		return err
	}
	if where.address.Folder != "" {
		return usagef("--catalog: only mirror writes to a folder of images")
	}
	return nil
}

func addChannelsFlag(cmd *cobra.Command, into *[]string, name, usage string) {
	cmd.Flags().Var(parsed("strings", func(typed string) error {
		for channel := range strings.SplitSeq(typed, ",") {
			channel = strings.TrimSpace(channel)
			if err := config.CheckChannel(channel); err != nil {
				return err
			}
			*into = append(*into, channel)
		}
		return nil
	}), name, usage)
}

func addDefaultChannelFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().Var(nonEmpty(into), "default-channel", "make this `channel` the package's default")
}

func addSkipFlag(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringSliceVar(into, "skip", nil, "do not let these stop it, as `SUITE|RULE,...`")
}
