package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/check"
)

type validateFlags struct {
	selection       []string
	output, against string
	strict, list    bool
}

func validateCommand(a *app) *cobra.Command {
	var flags validateFlags
	cmd := &cobra.Command{
		Use:   "validate [TARGET...]",
		Short: "Check bundles and catalogs, the project's or anyone's",
		Long: `Check bundles and catalogs with scorecard's tests, operator-sdk's and opm's validation and further rules, with no cluster.
A target is a bundle's folder, a catalog's folder or file, a tree of many, an OCI layout or an image reference.
With no target, the project's bundles and catalog are checked. The exit status is 1 if there is an error.`,
		Example: `  agones-olm validate ./bundle
  agones-olm validate bundles catalog --strict -o github
  agones-olm validate catalog --against quay.io/ORG/agones-operator-catalog:latest
  agones-olm validate operators/my-operator --select community`,
		RunE: func(cmd *cobra.Command, targets []string) error {
			if flags.list {
				return check.WriteRules(a.stdout)
			}
			return a.validate(cmd, flags, targets)
		},
	}

	cmd.Flags().StringSliceVar(&flags.selection, "select", nil, "run only these, as `SUITE|RULE,...` (default: every suite but community)")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: "+strings.Join(check.Formats(), ", "))
	cmd.Flags().StringVar(&flags.against, "against", "", "earlier `CATALOG`, whose versions must keep their upgrade path")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&flags.list, "list", false, "describe every suite and rule, and check nothing")

	for flag, choices := range map[string][]string{"select": check.Selectable(), "output": check.Formats()} {
		complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
	}
	return cmd
}

func (a *app) validate(cmd *cobra.Command, flags validateFlags, targets []string) error {
	if err := checkValidateUsage(cmd, flags, targets); err != nil {
		return err
	}

	report, err := a.report(cmd, flags, targets)
	if err != nil {
		return err
	}
	if len(report.Rules()) == 0 {
		return usagef("no rule of --select %s applies to these targets", strings.Join(flags.selection, ","))
	}

	a.progress.clear()
	if err := report.Write(a.stdout, flags.output); err != nil {
		return err
	}
	if report.Failed(flags.strict) {
		return errReported
	}
	return nil
}

func checkValidateUsage(cmd *cobra.Command, flags validateFlags, targets []string) error {
	if !slices.Contains(check.Formats(), flags.output) {
		return usagef("there is no output format %q; choose from %s", flags.output, strings.Join(check.Formats(), ", "))
	}
	if _, err := check.New(check.Options{Select: flags.selection}); err != nil {
		return usagef("--select: %w", err)
	}

	// An empty name is an unset variable in a script, and must not quietly mean something else.
	emptyAgainst := flags.against == "" && cmd.Flags().Changed("against")
	if emptyAgainst || slices.Contains(targets, "") {
		return usagef("a target is empty")
	}
	return nil
}

func (a *app) report(cmd *cobra.Command, flags validateFlags, names []string) (check.Report, error) {
	ctx := cmd.Context()
	targets, err := a.findTargets(ctx, names...)
	if err != nil {
		return check.Report{}, err
	}

	options := check.Options{Select: flags.selection}
	if flags.against != "" {
		options.Against, err = a.findTargets(ctx, flags.against)
		if err != nil {
			return check.Report{}, fmt.Errorf("--against: %w", err)
		}
	}

	if len(names) == 0 {
		return a.reportOnProject(ctx, options)
	}
	checker, err := a.targetChecker(cmd, options)
	if err != nil {
		return check.Report{}, err
	}
	return checker.Targets(ctx, targets)
}

func (a *app) reportOnProject(ctx context.Context, options check.Options) (check.Report, error) {
	project, err := a.project("")
	if err != nil {
		return check.Report{}, err
	}
	checker, err := project.Checker(options.Select, options.Against)
	if err != nil {
		return check.Report{}, err
	}
	return project.Validate(ctx, checker)
}

// targetChecker does not excuse someone else's bundle by the waivers of a built-in config that nobody asked for.
func (a *app) targetChecker(cmd *cobra.Command, options check.Options) (*check.Checker, error) {
	ownConfig := slices.ContainsFunc([]string{".yaml", ".yml", ".json"}, func(extension string) bool {
		return onDisk(filepath.Join(a.dir, "config", a.configName+extension))
	})
	if !ownConfig && !cmd.Flags().Changed("config") {
		return check.New(options)
	}

	project, err := a.project("")
	if err != nil {
		return nil, err
	}
	return project.Checker(options.Select, options.Against)
}

// findTargets looks for a relative path in the working folder, then in the project's.
func (a *app) findTargets(ctx context.Context, names ...string) ([]check.Target, error) {
	pull := func(reference string) (v1.Image, error) {
		// The login in the environment is for publishing, and is not offered to whatever host a target names.
		client, err := registryClient("")
		if err != nil {
			return nil, err
		}
		return client.Image(ctx, reference)
	}

	var targets []check.Target
	for _, name := range names {
		inProject := filepath.Join(a.dir, name)
		if !onDisk(name) && !filepath.IsAbs(name) && onDisk(inProject) {
			name = inProject
		}

		found, err := check.Find(name, pull)
		if err != nil {
			return nil, err
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

func onDisk(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
