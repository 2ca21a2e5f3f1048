package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

const maxBaseline = 256 << 20

type validateFlags struct {
	selection, skip                   []string
	output, against, baseline, failOn string
	strict, verbose, list             bool
}

// failOnLevels are the values of --fail-on, from the most lenient.
var failOnLevels = []string{"install", "error", "warning"}

func (f validateFlags) fails(report lint.Report) bool {
	if f.failOn == "install" {
		return report.Blocked()
	}
	return report.Failed(f.strict || f.failOn == "warning")
}

func validateCommand(a *app) *cobra.Command {
	var flags validateFlags
	cmd := &cobra.Command{
		Use:   "validate [TARGET...]",
		Short: "Check bundles and catalogs, the project's or anyone's",
		Long: `Check bundles and catalogs with scorecard's tests, operator-sdk's and opm's validation and further rules, with no cluster.
A target is a bundle's folder, a catalog's folder or file, a basic or semver template, a tree of many, an OCI layout or an image reference.
With no target, the project's bundles and catalog are checked.
The report opens with the verdict: whether OLM installs it, whether upgrades work, and how much is advice.
The exit status is 1 if there is an error.`,
		Example: `  agones-olm validate ./bundle
  agones-olm validate ./bundle --fail-on install --skip scorecard
  agones-olm validate ./bundle --against quay.io/ORG/catalog:latest
  agones-olm validate bundles catalog --strict -o github
  agones-olm validate catalog --against quay.io/ORG/agones-operator-catalog:latest
  agones-olm validate bundle -o sarif > known.sarif; agones-olm validate bundle --baseline known.sarif
  agones-olm validate operators/my-operator --select community`,
		RunE: func(cmd *cobra.Command, targets []string) error {
			if flags.list {
				return lint.WriteRules(a.stdout)
			}
			return a.validate(cmd, flags, targets)
		},
	}

	cmd.Flags().StringSliceVar(&flags.selection, "select", nil, "run only these, as `SUITE|RULE,...` (default: every suite but community)")
	cmd.Flags().StringSliceVar(&flags.skip, "skip", nil, "leave these out, as `SUITE|RULE,...`")
	cmd.Flags().StringVar(&flags.failOn, "fail-on", "error", "`LEVEL` that fails the run: install (only what blocks an install or an upgrade), error or warning")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "text", "`format`: "+strings.Join(lint.Formats(), ", "))
	cmd.Flags().StringVar(&flags.against, "against", "", "earlier `CATALOG`, whose versions must keep their upgrade path; bundles alone are checked as additions to it")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "report only what is not in this `FILE`, written earlier with -o sarif")
	cmd.Flags().BoolVar(&flags.verbose, "verbose", false, "show every finding, not the first few of each rule")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&flags.list, "list", false, "describe every suite and rule, and check nothing")

	names := lint.Selectable()
	for flag, choices := range map[string][]string{"select": names, "skip": names, "output": lint.Formats(), "fail-on": failOnLevels} {
		complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
	}
	return cmd
}

func (a *app) validate(cmd *cobra.Command, flags validateFlags, targets []string) error {
	if err := checkValidateUsage(cmd, flags, targets); err != nil {
		return err
	}

	baseline, err := a.readBaseline(flags.baseline)
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}

	report, err := a.report(cmd, flags, targets)
	if err != nil {
		return err
	}
	report = report.Since(baseline)
	if len(report.Rules()) == 0 && len(flags.skip) > 0 {
		return usagef("--skip %s leaves no rule that applies to these targets", strings.Join(flags.skip, ","))
	}
	if len(report.Rules()) == 0 {
		return usagef("no rule of --select %s applies to these targets", strings.Join(flags.selection, ","))
	}

	a.progress.clear()
	write := report.Write
	if flags.verbose {
		write = report.WriteVerbose
	}
	if err := write(a.stdout, flags.output); err != nil {
		return err
	}
	if flags.fails(report) {
		return errReported
	}
	return nil
}

func checkValidateUsage(cmd *cobra.Command, flags validateFlags, targets []string) error {
	if !slices.Contains(lint.Formats(), flags.output) {
		return usagef("there is no output format %q; choose from %s", flags.output, strings.Join(lint.Formats(), ", "))
	}
	if _, err := lint.New(lint.Options{Select: flags.selection}); err != nil {
		return usagef("--select: %w", err)
	}
	if _, err := lint.New(lint.Options{Skip: flags.skip}); err != nil {
		return usagef("--skip: %w", err)
	}
	if !slices.Contains(failOnLevels, flags.failOn) {
		return usagef("--fail-on: there is no level %q; choose from %s", flags.failOn, strings.Join(failOnLevels, ", "))
	}
	if flags.strict && cmd.Flags().Changed("fail-on") && flags.failOn != "warning" {
		return usagef("--strict means --fail-on warning, and cannot go with --fail-on %s", flags.failOn)
	}

	// An empty name is an unset variable in a script, and must not quietly mean something else.
	emptyAgainst := flags.against == "" && cmd.Flags().Changed("against")
	if emptyAgainst || slices.Contains(targets, "") {
		return usagef("a target is empty")
	}
	if flags.baseline == "" && cmd.Flags().Changed("baseline") {
		return usagef("--baseline is empty")
	}
	return nil
}

// readBaseline gives an empty one for no name.
func (a *app) readBaseline(name string) (lint.Baseline, error) {
	if name == "" {
		return lint.Baseline{}, nil
	}
	data, err := bounded.ReadFile(a.resolve(name), maxBaseline)
	if err != nil {
		return lint.Baseline{}, err
	}
	baseline, err := lint.ReadBaseline(data)
	if err != nil {
		return lint.Baseline{}, fmt.Errorf("%s: %w", name, err)
	}
	return baseline, nil
}

func (a *app) report(cmd *cobra.Command, flags validateFlags, names []string) (lint.Report, error) {
	ctx := cmd.Context()
	targets, err := a.findTargets(ctx, names...)
	if err != nil {
		return lint.Report{}, err
	}

	options := lint.Options{Select: flags.selection, Skip: flags.skip, Pull: puller(ctx)}
	if flags.against != "" {
		options.Against, err = a.findTargets(ctx, flags.against)
		if err != nil {
			return lint.Report{}, fmt.Errorf("--against: %w", err)
		}
	}

	if len(names) == 0 {
		return a.reportOnProject(ctx, options)
	}
	checker, err := a.targetChecker(cmd, options)
	if err != nil {
		return lint.Report{}, err
	}
	return checker.Targets(ctx, targets)
}

func (a *app) reportOnProject(ctx context.Context, options lint.Options) (lint.Report, error) {
	project, err := a.project("")
	if err != nil {
		return lint.Report{}, err
	}
	checker, err := checkerWith(options, project.Config.Waivers)
	if err != nil {
		return lint.Report{}, err
	}
	return project.Validate(ctx, checker)
}

// targetChecker does not excuse someone else's bundle by the waivers of a built-in config that nobody asked for.
func (a *app) targetChecker(cmd *cobra.Command, options lint.Options) (*lint.Checker, error) {
	ownConfig := slices.ContainsFunc([]string{".yaml", ".yml", ".json"}, func(extension string) bool {
		return onDisk(filepath.Join(a.dir, "config", a.configName+extension))
	})
	if !ownConfig && !cmd.Flags().Changed("config") {
		return lint.New(options)
	}

	waivers, err := config.LoadWaivers(a.dir, a.configName)
	if err != nil {
		return nil, err
	}
	return checkerWith(options, waivers)
}

func checkerWith(options lint.Options, waivers []config.Waiver) (*lint.Checker, error) {
	for _, waiver := range waivers {
		options.Waivers = append(options.Waivers, lint.Waiver(waiver))
	}
	return lint.New(options)
}

func puller(ctx context.Context) load.Pull {
	// The login in the environment is for publishing, and is not offered to whatever host a target names.
	connect := sync.OnceValues(func() (*registry.Client, error) { return registryClient("") })
	return func(reference string) (v1.Image, error) {
		client, err := connect()
		if err != nil {
			return nil, err
		}
		return client.Image(ctx, reference)
	}
}

func (a *app) findTargets(ctx context.Context, names ...string) ([]load.Target, error) {
	var targets []load.Target
	for _, name := range names {
		found, err := load.FindTargets(a.resolve(name), puller(ctx))
		if err != nil {
			return nil, err
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

// resolve looks for a relative path in the working folder, then in the project's.
func (a *app) resolve(name string) string {
	inProject := filepath.Join(a.dir, name)
	if !onDisk(name) && !filepath.IsAbs(name) && onDisk(inProject) {
		return inProject
	}
	return name
}

func onDisk(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
