package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/scaffold"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

type initFlags struct {
	scaffold.Request
	values       install.Values
	ci           scaffold.CI
	force, draft bool
}

func initCommand(a *app) *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a config for Agones or any Helm chart, and a pipeline that releases it",
		Long: `With --ci, write a short config, and a pipeline that publishes each new version to --registry. A config that the project has is kept.

With --chart, analyze that chart, and write config/NAME.yaml, with which each version in --versions can be released.
What could not be reached or decided is listed, and waived in the config. A chart that cannot work is refused.

With neither, write the built-in config that --config names to config/, with the files that it uses and the JSON Schema.
To change only a few keys, and keep getting the built-in config's updates, write config/agones.yaml
yourself instead: "formatVersion: 1", "extends: agones", and those keys.`,
		Example: `  agones-olm init --ci github --registry quay.io/ORG
  agones-olm init --chart lobby --repo https://charts.example.com
  agones-olm init --chart lobby --repo oci://registry.example.com/charts --set domain=play.example.com
  agones-olm init`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			f.ProjectDir, f.Transport = a.dir, transport()
			switch {
			case cmd.Flags().Changed("chart"):
				return a.initFromChart(cmd, f)
			case f.ci != "":
				return a.initPipeline(cmd.Context(), f)
			}
			return a.initBuiltin(f.force)
		},
	}
	f.addTo(cmd, a)
	return cmd
}

func (f *initFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case given("ci") && !given("registry"):
		return usagef("--ci needs --registry")
	case given("chart") && !given("repo"):
		return usagef("--chart needs --repo")
	case given("chart"):
		return nil
	}

	for _, name := range []string{"values", "set", "draft"} {
		if given(name) {
			return usagef("--%s needs --chart", name)
		}
	}
	for _, name := range []string{"repo", "versions", "registry", "maintainer"} {
		if given(name) && !given("ci") {
			return usagef("--%s needs --chart or --ci", name)
		}
	}
	return nil
}

func (f *initFlags) addTo(cmd *cobra.Command, a *app) {
	setVersions := func(text string) (err error) {
		f.Versions, err = version.ParseRange(text)
		return err
	}
	setRegistry := func(text string) (err error) {
		f.Registry, err = config.ParseRegistry(text)
		return err
	}
	setMaintainer := func(text string) (err error) {
		f.Maintainer, err = parseMaintainer(text)
		return err
	}
	addFile := func(name string) error {
		text, err := a.readValues(name)
		if err != nil {
			return err
		}
		return f.values.AddFile(text)
	}

	addChoiceFlag(cmd, &f.ci, "ci", "also write a pipeline for this `SERVICE`: github or gitlab", scaffold.GitHub, scaffold.GitLab)
	flags := cmd.Flags()
	flags.Var(parsed("string", setMaintainer), "maintainer", "`CONTACT` that users can write to, as 'NAME <ADDRESS>' (with --ci, a terminal is asked)")
	flags.StringVar(&f.Chart, "chart", "", "`NAME` of the chart, and of the config")
	flags.StringVar(&f.Repo, "repo", "", "the chart's repository, as `URL|DIR|oci://HOST/PATH`")
	flags.Var(parsed("string", setVersions), "versions", "versions to release, as a `RANGE` (default: with --chart, the newest and all that follow)")
	flags.Var(parsed("string", setRegistry), "registry", "`HOST/NAMESPACE` that the pipeline publishes to, and that generated files name (default: a placeholder)")
	flags.VarP(parsed("stringArray", addFile), "values", "f", "`FILE` of values for the example resource, or - for stdin; repeatable")
	flags.Var(parsed("stringArray", f.values.AddSet), "set", "values for the example resource, as `PATH=VALUE,...`; repeatable")
	flags.BoolVar(&f.draft, "draft", false, "write the config of a chart that is refused, to correct it there")
	flags.BoolVar(&f.force, "force", false, "overwrite files that exist")
}

func (a *app) initBuiltin(force bool) error {
	written, err := config.Init(a.dir, a.configName, force)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Wrote %s\nNext: edit the config, then run\n  %s\n", strings.Join(written, "\n      "), a.commandLine("release"))
	return err
}

func (a *app) initFromChart(cmd *cobra.Command, f initFlags) error {
	if cmd.Flags().Changed("config") && a.configName != f.Chart {
		return usagef("the config gets the chart's name, so leave --config out")
	}
	a.configName = f.Chart
	if !f.force {
		if err := config.CheckFree(a.dir, f.Chart); err != nil {
			return err
		}
	}

	if f.ci != "" {
		if err := a.askMaintainer(cmd.Context(), &f); err != nil {
			return err
		}
	}

	result, err := a.scaffold(cmd.Context(), f)
	if err != nil {
		return err
	}
	if result.Refusal != nil && !f.draft {
		return fmt.Errorf("%s %s cannot be released as it is:\n%w\nNothing was written. For a config to correct, run this again with --draft",
			f.Chart, result.Refused, result.Refusal)
	}

	var written []string
	if f.ci != "" {
		written, err = a.writeWithPipeline(result.Files, f)
	} else {
		written, err = config.Write(a.dir, config.WithSchema(result.Files).Under("config"), f.force)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(a.stdout, text.Block(a.scaffoldReport(result, written, f)))
	return errors.Join(err, result.Refusal)
}

func (a *app) scaffold(ctx context.Context, f initFlags) (*scaffold.Result, error) {
	var err error
	f.Example, err = f.values.Spec(nil)
	if err != nil {
		return nil, err
	}

	f.Say = a.progress.Say
	defer a.progress.clear()
	return scaffold.Chart(ctx, f.Request)
}

func (a *app) scaffoldReport(result *scaffold.Result, written []string, f initFlags) string {
	cfg := result.Config

	var out strings.Builder
	fmt.Fprintf(&out, "Found    %s\n", strings.Join(append([]string{cfg.Chart.Name + " " + result.Version.String()}, result.Found...), ", "))
	fmt.Fprintf(&out, "Operator %s, for the kind %s of %s\n", cfg.Package, cfg.API.Kind, cfg.API.Group)
	for _, waiver := range cfg.Waivers {
		fmt.Fprintf(&out, "Waived   %s for %s: %s\n", waiver.Rule, waiver.File+waiver.Object, waiver.Reason)
	}
	for _, note := range result.Notes {
		fmt.Fprintf(&out, "Note     %s\n", note)
	}
	fmt.Fprintf(&out, "Wrote    %s\n", strings.Join(written, "\n         "))

	if f.ci != "" && result.Refusal == nil {
		return out.String() + a.pipelineSteps(f)
	}
	next := "Next:"
	if result.Refusal != nil {
		next = "Next: correct the config, then run"
	}
	release := a.commandLine("release", "--registry", cmp.Or(f.Registry, "HOST/NAMESPACE"))
	fmt.Fprintf(&out, "%s\n  %s\n", next, release)
	return out.String()
}
