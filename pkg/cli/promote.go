package cli

import (
	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/release"
)

func promoteCommand(a *app) *cobra.Command {
	flags, where := &stageFlags{}, &catalogFlags{}
	var to release.Placing
	cmd := &cobra.Command{
		Use:   "promote BUNDLE --to CHANNEL",
		Short: "Put a published bundle into another channel",
		Long: `Put a bundle, named or given by its version, into another channel. It stays in those that it has, and no bundle is built again.
Give --catalog for anyone's catalog, or --registry for what this project has released with --channel.`,
		Example: `  agones-olm promote widgets.v1.4.0 --to stable --catalog quay.io/ORG/catalog
  agones-olm promote 1.60.0 --to stable --registry quay.io/ORG`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if where.typed == "" {
				if err := flags.parseForReport(cmd); err != nil {
					return err
				}
				return a.promoteBuild(cmd, flags, args[0], to)
			}

			if err := flags.parseForCatalog(cmd, where); err != nil {
				return err
			}
			opened, options, err := flags.openCatalog(a, where)
			if err != nil {
				return a.abort(flags.output, err)
			}
			done, err := opened.Promote(cmd.Context(), args[0], to, options)
			if a.isOwnPackage(err, where, flags) {
				return a.promoteBuild(cmd, flags, args[0], to)
			}
			return a.printEditing(flags.output, done, err)
		},
	}

	addChannelsFlag(cmd, &to.Channels, "to", "`channels` to put it into")
	addDefaultChannelFlag(cmd, &to.DefaultChannel)
	flags.forWrite(cmd)
	where.addInPlaceOfRegistry(cmd, anyCatalogUsage)
	addSkipFlag(cmd, &flags.skip)
	addReportFlag(cmd, &flags.output)
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}

func (a *app) promoteBuild(cmd *cobra.Command, flags *stageFlags, build string, to release.Placing) error {
	if len(to.Channels) > 1 || to.DefaultChannel != "" || len(flags.skip) > 0 {
		return usagef("a chart's version goes to one channel at a time, and takes neither --default-channel nor --skip")
	}
	if err := config.CheckChartChannel(to.Channels[0]); err != nil {
		return usagef("--to: %w", err)
	}
	project, err := flags.open(a, cmd)
	if err != nil {
		return a.abort(flags.output, err)
	}
	v, err := parseBuild(build, project.Config.Package)
	if err != nil {
		return usagef("%w", err)
	}

	done, err := project.Promote(cmd.Context(), v, to.Channels[0], flags.RuleOptions, flags.Target)
	return a.printEditing(flags.output, done, err)
}
