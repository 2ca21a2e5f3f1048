package cli

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// stageFlags are the flags of the release stages, as typed. "release" takes them all.
type stageFlags struct {
	release.Options
	versions, output string
	signKey          signFlags
	announceDir      string
	platforms, skip  []string
	// hasCatalog says that --catalog names where to write.
	hasCatalog bool
}

func addRepoFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "repo", "", "chart repository, as `URL|DIR` (default: the config's)")
}

func (f *stageFlags) forVendor(cmd *cobra.Command) {
	addRepoFlag(cmd, &f.Repo)
	cmd.Flags().StringVar(&f.versions, "versions", "", "versions to fetch, and for a release to publish, as a `RANGE` such as 1.60.0 or '>=1.50' (default: the config's chart.versions)")
}

func (f *stageFlags) forGenerate(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.Check, "check", false, "write no bundle or catalog; fail if any differs from what would be written")
}

func (f *stageFlags) forValidate(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.Select, "select", nil, "validate with only these, as `SUITE|RULE,...`")
	cmd.Flags().BoolVar(&f.Strict, "strict", false, "let warnings stop a version too")
}

func (f *stageFlags) forBuild(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.platforms, "platform", nil, "`platforms` of the operator and catalog images (default: this machine's for dist/; linux/amd64,linux/arm64 for a registry)")
	addCatalogBaseFlag(cmd, &f.CatalogBase)
}

func addCatalogBaseFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "catalog-base", "", "opm `IMAGE` that serves the catalog, builtin for our own server, or scratch for none (default: as chosen before, or else builtin)")
}

// forWrite adds what every command that writes to a registry takes.
func (f *stageFlags) forWrite(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Registry, "registry", "", "where to publish, as `HOST/NAMESPACE`")
	addDryRunFlag(cmd, &f.DryRun)
	addSignKeyFlag(cmd, &f.signKey)
}

func (f *stageFlags) forChannel(cmd *cobra.Command) {
	cmd.Flags().Var(parsed("string", func(name string) error {
		f.Channel = name
		return config.CheckChartChannel(name)
	}), "channel", "put new versions into only this `channel`, until they are promoted (default: the config's, or else their usual ones)")
}

func addDryRunFlag(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "dry-run", false, "print the plan, and write nothing")
}

func (f *stageFlags) forPush(cmd *cobra.Command) {
	f.forWrite(cmd)
	cmd.Flags().BoolVar(&f.PinOperands, "pin-operands", false, "check that each of the chart's images exists, and pin it by digest (default: true, unless the registry is on loopback)")
	cmd.Flags().BoolVar(&f.RequirePublic, "require-public", false, "move latest only if all three repositories can be pulled without a login")
}

// forCI adds what a pipeline needs of a release.
func (f *stageFlags) forCI(cmd *cobra.Command) {
	cmd.Flags().Var(nonEmpty(&f.announceDir), "announce", "write each new version's notes and assets, and a summary, to this `DIR`; on GitHub, also the step's summary and outputs")
}

// parse turns the typed text into options.
func (f *stageFlags) parse(cmd *cobra.Command) error {
	if !slices.Contains(lint.Formats(), f.output) {
		return usagef("there is no output format %q; choose from %s", f.output, strings.Join(lint.Formats(), ", "))
	}
	if _, err := lint.New(lint.Options{Select: f.Select}); err != nil {
		return usagef("--select: %w", err)
	}
	if _, err := lint.New(lint.Options{Skip: f.skip}); err != nil {
		return usagef("--skip: %w", err)
	}

	versions, err := version.ParseRange(f.versions)
	if err != nil {
		return usagef("--versions: %w", err)
	}
	f.Versions = versions

	if err := f.parseBuild(); err != nil {
		return err
	}
	return f.parsePush(cmd)
}

func (f *stageFlags) parseBuild() error {
	platforms, err := oci.ParsePlatforms(f.platforms)
	if err != nil {
		return usagef("--platform: %w", err)
	}
	f.Platforms = platforms
	f.DefaultPlatforms = []oci.Platform{oci.Platform("linux/" + runtime.GOARCH)}

	if slices.Contains([]string{"", catalog.BuiltinBase, catalog.NoBase}, f.CatalogBase) {
		return nil
	}
	f.CatalogBase, err = config.ParseImage(f.CatalogBase)
	if err != nil {
		return usagef("--catalog-base: %w", err)
	}
	return nil
}

func (f *stageFlags) parsePush(cmd *cobra.Command) error {
	// An empty --registry is an unset variable in a script, not a wish to build.
	if !cmd.Flags().Changed("registry") {
		if f.RequirePublic {
			return usagef("--require-public needs --registry")
		}
		if f.announceDir != "" {
			return usagef("--announce needs --registry")
		}
		if f.signKey.given() && !f.hasCatalog {
			return usagef("signing needs --registry")
		}
		return nil
	}

	registry, err := config.ParseRegistry(f.Registry)
	if err != nil {
		return usagef("--registry: %w", err)
	}
	f.Registry = registry
	f.DefaultPlatforms = release.RegistryPlatforms
	return nil
}

// open loads the project and the key, and takes from the config what no flag has set.
func (f *stageFlags) open(a *app, cmd *cobra.Command) (*release.Project, error) {
	project, err := a.project(f.Registry)
	if err != nil {
		return nil, err
	}
	settings := project.Config.Publish

	f.Channel = cmp.Or(f.Channel, settings.Channel)
	f.CatalogBase = cmp.Or(f.CatalogBase, settings.CatalogBase)
	if pin := cmd.Flags().Lookup("pin-operands"); pin != nil && !pin.Changed {
		f.PinOperands = project.PinsOperands(f.Registry)
	}
	if len(f.Platforms) == 0 {
		f.Platforms, err = oci.ParsePlatforms(settings.Platforms)
		if err != nil {
			return nil, err
		}
	}

	f.SignKey, err = loadSignKey(f.signKey)
	return project, err
}
