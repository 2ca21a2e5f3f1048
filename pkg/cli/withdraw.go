package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func withdrawCommand(a *app) *cobra.Command {
	flags, where := &stageFlags{}, &catalogFlags{}
	var request catalog.WithdrawRequest
	cmd := &cobra.Command{
		Use:   "withdraw [VERSION...] --registry HOST/NAMESPACE --reason TEXT",
		Short: "Take builds out of the catalog, or put them back",
		Long: `Take builds out of the catalog, so that no new install can choose them. Their images stay, and a cluster that runs one
can still upgrade. The registry remembers, so no release brings them back. A VERSION is one build: 1.60.0 is not 1.60.0-1.`,
		Example: `  agones-olm withdraw 1.60.0 --registry quay.io/YOUR-ORGANISATION --reason 'Allocations fail under load.'
  agones-olm withdraw --versions '<1.50' --strand --registry quay.io/YOUR-ORGANISATION --reason 'No longer supported.'
  agones-olm withdraw 1.60.0 --undo --registry quay.io/YOUR-ORGANISATION
  agones-olm withdraw widgets.v1.4.0 --catalog quay.io/ORG/catalog --reason 'It loses data.'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if where.typed != "" {
				return a.withdrawBundles(cmd, flags, where, args, request)
			}
			if err := flags.parseForReport(cmd); err != nil {
				return err
			}
			if err := checkWithdrawal(&request, args, flags.Versions); err != nil {
				return err
			}
			return a.withdrawBuilds(cmd, flags, args, request)
		},
	}

	addRangeFlag(cmd, &flags.versions, "every build of the versions in a `RANGE`, in place of arguments")
	addReasonFlag(cmd, &request.Reason)
	cmd.Flags().BoolVar(&request.Undo, "undo", false, "put the builds back")
	cmd.Flags().BoolVar(&request.Strand, "strand", false, "accept that clusters on some of them find no upgrade in the new catalog")
	flags.forWrite(cmd)
	addReportFlag(cmd, &flags.output)
	where.addInPlaceOfRegistry(cmd, "anyone's catalog, as an `IMAGE` with its tag, in place of the project's")
	return cmd
}

func checkWithdrawal(request *catalog.WithdrawRequest, args []string, versions version.Range) error {
	if versions.IsZero() == (len(args) == 0) {
		return usagef("name the builds, or give --versions; one of the two")
	}
	if request.Reason == "" && !request.Undo {
		return usagef("--reason is needed, to tell users why")
	}

	request.Versions = versions
	return nil
}

func (a *app) withdrawBundles(cmd *cobra.Command, flags *stageFlags, where *catalogFlags, args []string, request catalog.WithdrawRequest) error {
	if err := cmp.Or(where.parseImage(), flags.parseForCatalog(cmd, where)); err != nil {
		return err
	}
	if err := checkWithdrawal(&request, args, flags.Versions); err != nil {
		return err
	}
	opened, options, err := flags.openCatalog(a, where)
	if err != nil {
		return a.abort(flags.output, err)
	}

	done, err := opened.Withdraw(cmd.Context(), args, request, options)
	if a.isOwnPackage(err, where, flags) {
		return a.withdrawBuilds(cmd, flags, args, request)
	}
	return a.printEditing(flags.output, done, err)
}

func (a *app) withdrawBuilds(cmd *cobra.Command, flags *stageFlags, args []string, request catalog.WithdrawRequest) error {
	project, err := flags.open(a, cmd)
	if err != nil {
		return a.abort(flags.output, err)
	}
	for _, arg := range args {
		v, err := parseBuild(arg, project.Config.Package)
		if err != nil {
			return usagef("%w. For a range, give --versions", err)
		}
		request.Builds = append(request.Builds, v)
	}

	done, err := project.Withdraw(cmd.Context(), request, flags.RuleOptions, flags.Target)
	return a.printReport(flags.output, done, func(t *summaryText) { t.describeWithdrawing(done) }, err)
}

func (t *summaryText) describeWithdrawing(w *release.Withdrawing) {
	for _, upgrade := range w.Withdrawn {
		if upgrade.Next != nil {
			t.linef("Withdrawn: %s; clusters on it move to %s", upgrade.Version, upgrade.Next)
		} else {
			t.linef("Withdrawn: %s; clusters on it stay", upgrade.Version)
		}
	}
	if len(w.Restored) > 0 {
		t.linef("Restored:  %s", text.Span(w.Restored))
	}
	t.describeCatalog(w.Catalog, w.DryRun)
}
