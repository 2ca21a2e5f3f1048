package cli

import (
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/internal/release/pack"
	"github.com/agones-operator/agones-olm/pkg/pipeline"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// stageFlags are the flags of the release stages, as typed. "release" takes them all.
type stageFlags struct {
	pipeline.Options
	versions, output string
	platforms        []string
}

func (f *stageFlags) forVendor(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Repo, "repo", "", "chart repository, as `URL|DIR` (default: the config's)")
	cmd.Flags().StringVar(&f.versions, "versions", "", "versions to fetch, as a `RANGE` such as 1.60.0 or '>=1.50' (default: all but pre-releases)")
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
	cmd.Flags().StringVar(&f.CatalogBase, "catalog-base", "", "opm `IMAGE` that serves the catalog, builtin for our own server, or scratch for none (default: as chosen before, or else builtin)")
}

func (f *stageFlags) forPush(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Registry, "registry", "", "where to publish, as `HOST/NAMESPACE`")
	cmd.Flags().BoolVar(&f.DryRun, "dry-run", false, "print the plan, and write nothing")
	cmd.Flags().BoolVar(&f.PinOperands, "pin-operands", false, "check that each of the chart's images exists, and pin it by digest")
	cmd.Flags().BoolVar(&f.RequirePublic, "require-public", false, "move latest only if all three repositories can be pulled without a login")
}

// parse turns the typed text into options.
func (f *stageFlags) parse(cmd *cobra.Command) error {
	if !slices.Contains(check.Formats(), f.output) {
		return usagef("there is no output format %q; choose from %s", f.output, strings.Join(check.Formats(), ", "))
	}
	if _, err := check.New(check.Options{Select: f.Select}); err != nil {
		return usagef("--select: %w", err)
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
	platforms, err := image.ParsePlatforms(f.platforms)
	if err != nil {
		return usagef("--platform: %w", err)
	}
	f.Platforms = platforms
	f.DefaultPlatforms = []image.Platform{image.Platform("linux/" + runtime.GOARCH)}

	if slices.Contains([]string{"", pack.BuiltinBase, pack.NoBase}, f.CatalogBase) {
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
		return nil
	}

	registry, err := config.ParseRegistry(f.Registry)
	if err != nil {
		return usagef("--registry: %w", err)
	}
	f.Registry = registry
	f.DefaultPlatforms = []image.Platform{"linux/amd64", "linux/arm64"}
	return nil
}
