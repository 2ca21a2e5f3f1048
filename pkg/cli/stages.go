package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/release"
)

type stageFunc func(*release.Project, context.Context, release.Options) *release.Summary

// stageCommand completes cmd: it takes the given groups of flags, runs the stage and prints its summary.
func (a *app) stageCommand(cmd *cobra.Command, run stageFunc, groups ...func(*stageFlags, *cobra.Command)) *cobra.Command {
	flags := &stageFlags{}
	for _, add := range groups {
		add(flags, cmd)
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: text, or json for a report of the run; junit or github for its findings")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := flags.parse(cmd); err != nil {
			return err
		}
		project, err := flags.open(a, cmd)
		if err != nil && flags.output == "json" {
			// A script that asked for a report gets one, whatever went wrong.
			return errors.Join(err, writeSummaryJSON(a.stdout, release.Aborted("config", flags.DryRun, err)))
		}
		if err != nil {
			return err
		}
		summary := run(project, cmd.Context(), flags.Options)
		announceErr := a.announce(cmd.Context(), flags, project, summary)
		printErr := a.printSummary(cmd.Name(), flags, project.Config, summary)
		return cmp.Or(announceErr, printErr)
	}
	return cmd
}

func vendorCommand(a *app) *cobra.Command {
	vendor := func(project *release.Project, ctx context.Context, options release.Options) *release.Summary {
		return project.Vendor(ctx, options.ChartOptions)
	}
	return a.stageCommand(&cobra.Command{
		Use:   "vendor",
		Short: "Fetch and verify the chart versions that are missing",
		Long: `Fetch the missing chart versions into charts/, check each against the repository's index, and record it in the lock file.
A version that is refused does not stop the others, but makes the exit status 1.`,
		Example: `  agones-olm vendor
  agones-olm vendor --repo ./mirror --versions '>=1.58'`,
	}, vendor, (*stageFlags).forVendor)
}

func generateCommand(a *app) *cobra.Command {
	generate := func(project *release.Project, ctx context.Context, options release.Options) *release.Summary {
		return project.Generate(ctx, options.Check)
	}
	return a.stageCommand(&cobra.Command{
		Use:   "generate",
		Short: "Write bundles/ and catalog/ from charts/ and the config",
		Long:  "Write bundles/ and catalog/ from charts/ and the config. The same inputs give the same bytes, and no network is used.",
	}, generate, (*stageFlags).forGenerate)
}

func buildCommand(a *app) *cobra.Command {
	build := func(project *release.Project, ctx context.Context, options release.Options) *release.Summary {
		return project.Build(ctx, options.ImageOptions)
	}
	return a.stageCommand(&cobra.Command{
		Use:   "build",
		Short: "Write every image to the OCI layout dist/",
		Long:  "Write every operator image, every bundle image and the catalog image to the OCI layout dist/. No container engine is needed.",
		Example: `  agones-olm build
  skopeo inspect oci:dist:agones-operator:v1.60.0`,
	}, build, (*stageFlags).forBuild)
}

const loginHelp = `Logins come from REGISTRY_USERNAME and REGISTRY_PASSWORD, or from Docker's and Podman's auth files.`

func pushCommand(a *app) *cobra.Command {
	cmd := a.stageCommand(&cobra.Command{
		Use:   "push --registry HOST/NAMESPACE",
		Short: "Validate and build what the registry lacks, and publish it",
		Long: `Validate and build the versions that the registry lacks, and publish them: operators, bundles, and the catalog last.
What is published is never rebuilt, retagged or dropped, and a run that was interrupted is finished by the next.
` + loginHelp,
		Example: `  agones-olm push --registry quay.io/ORG --dry-run
  agones-olm push --registry 127.0.0.1:5000/agones-operator --platform linux/amd64`,
	}, (*release.Project).Push, (*stageFlags).forBuild, (*stageFlags).forTest, (*stageFlags).forPush, (*stageFlags).forChannel, func(f *stageFlags, cmd *cobra.Command) {
		addRangeFlag(cmd, &f.versions, "vendored versions to publish, as a `RANGE` (default: the config's chart.versions)")
	})
	cobra.CheckErr(cmd.MarkFlagRequired("registry"))
	return cmd
}

func releaseCommand(a *app) *cobra.Command {
	return a.stageCommand(&cobra.Command{
		Use:   "release",
		Short: "Vendor, generate and validate, then push; or build, with no --registry",
		Long: `Vendor, generate and validate, then push; or build to dist/, with no --registry.
A version that fails any stage is not published, and later minors wait for it.
` + loginHelp,
		Example: `  agones-olm release
  agones-olm release --registry quay.io/ORG --test --require-public -o json`,
	}, (*release.Project).Release,
		(*stageFlags).forVendor, (*stageFlags).forGenerate, (*stageFlags).forValidate, (*stageFlags).forBuild, (*stageFlags).forPush, (*stageFlags).forChannel,
		(*stageFlags).forTest, (*stageFlags).forCI, addPlanFlag)
}

func addPlanFlag(f *stageFlags, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.ForReview, "plan", false, "as --dry-run, for a reviewer or a pull request, which cannot sign")
	cmd.PreRun = func(*cobra.Command, []string) { f.DryRun = f.DryRun || f.ForReview }
}
