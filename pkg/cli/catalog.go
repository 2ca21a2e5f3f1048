package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fbc"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// catalogFlags name anyone's catalog, where a command can work without a project.
type catalogFlags struct {
	typed, pkg string
	address    registry.Address
	// folder is empty for an image.
	folder string
}

const imageCatalogUsage = "anyone's catalog, as an `IMAGE` by tag or digest, in place of the project's"

func (f *catalogFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(nonEmpty(&f.typed), "catalog", usage)
}

func (f *catalogFlags) addWithPackage(cmd *cobra.Command, usage string) {
	f.add(cmd, usage)
	cmd.Flags().Var(nonEmpty(&f.pkg), "package", "with --catalog, the one `package` to work on")
}

// addInPlaceOfRegistry is for a command that needs one of the two.
func (f *catalogFlags) addInPlaceOfRegistry(cmd *cobra.Command, usage string) {
	f.addWithPackage(cmd, usage)
	cmd.MarkFlagsOneRequired("registry", "catalog")
	cmd.MarkFlagsMutuallyExclusive("registry", "catalog")
	cmd.MarkFlagsMutuallyExclusive("registry", "package")
}

// isPath tells a folder from an image, which starts with a host and is not on disk.
func isPath(typed string) bool {
	first, _, hasSlash := strings.Cut(typed, "/")
	isHost := first == "localhost" || strings.ContainsAny(first, ".:") && !strings.HasPrefix(first, ".")
	isImage := hasSlash && isHost || strings.HasPrefix(typed, "oci:")
	return !isImage || onDisk(typed)
}

func (f *catalogFlags) parse() (err error) {
	if isPath(f.typed) {
		f.folder = f.typed
		return nil
	}
	f.address, err = registry.ParseAddress(f.typed)
	if err != nil {
		return usagef("--catalog: %w", err)
	}
	return nil
}

// parseImage is parse for a command that needs what only an image has.
func (f *catalogFlags) parseImage() error {
	if isPath(f.typed) {
		return usagef("--catalog: %q is not an image such as quay.io/ORG/catalog:latest", f.typed)
	}
	return f.parse()
}

// catalog sends the login in the environment only to the host of loginFor or, if that is empty, of the catalog.
func (a *app) catalog(f *catalogFlags, loginFor string) (*release.Catalog, error) {
	client, err := registryClient(cmp.Or(loginFor, f.address.Namespace))
	return &release.Catalog{
		Address: f.address, Folder: f.folder, Package: f.pkg,
		ToolVersion: toolVersion(), CacheDir: cacheDir(), Registry: client, Progress: a.progress,
	}, err
}

// catalogWithKey is for a command that only reads. The key is nil if no flag names one.
func (a *app) catalogWithKey(f *catalogFlags, signer verifyFlags) (*release.Catalog, *sign.PublicKey, error) {
	opened, catalogErr := a.catalog(f, "")
	key, keyErr := signer.load()
	return opened, key, cmp.Or(catalogErr, keyErr)
}

// openCatalog is stageFlags.open for anyone's catalog.
func (f *stageFlags) openCatalog(a *app, where *catalogFlags) (*release.Catalog, release.EditOptions, error) {
	loginFor := ""
	if where.folder != "" {
		loginFor = f.Registry
	}
	opened, err := a.catalog(where, loginFor)
	if err == nil {
		f.SignKey, err = loadSignKey(f.signKey)
	}
	f.DefaultPlatforms = release.RegistryPlatforms
	return opened, release.EditOptions{Target: f.Target, ImageOptions: f.ImageOptions, Skip: f.skip}, err
}

// isOwnPackage reports whether a command has met the package that this project releases to that very catalog.
// It then points the flags at the project's registry.
func (a *app) isOwnPackage(err error, where *catalogFlags, f *stageFlags) bool {
	released, isReleased := errors.AsType[fbc.ReleasedError](err)
	if !isReleased {
		return false
	}
	cfg, err := config.Load(a.dir, a.configName)
	if err != nil || cfg.Package != released.Package || registry.RepositoriesIn(where.address.Namespace, cfg).Latest() != where.address.String() {
		return false
	}
	f.Registry = where.address.Namespace
	return true
}

// parseBuild reads a build's version, or the name of its bundle in a package.
func parseBuild(typed, pkg string) (version.Version, error) {
	for _, prefix := range []string{pkg + ".", pkg + "-"} {
		typed = strings.TrimPrefix(typed, prefix)
	}
	return version.Parse(typed)
}

func (a *app) printEditing(format string, e *release.Editing, err error) error {
	return a.printReport(format, e, func(t *summaryText) { t.describeEditing(e) }, err)
}

var actionLabels = map[release.Action]string{
	release.Added: "Added:", release.Promoted: "Promoted:", release.Withdrawn: "Withdrawn:", release.Restored: "Restored:", release.Unchanged: "Unchanged:",
}

func (t *summaryText) describeEditing(e *release.Editing) {
	for _, b := range e.Bundles {
		t.linef("%-10s %s", actionLabels[b.Action], text.Line(b.Name))
		if b.Action == release.Added {
			t.linef("Image:     %s", text.Line(b.Image))
		}
		for _, place := range b.Channels {
			t.linef("Channel:   %s", text.Line(describePlace(place, b.Action)))
		}
	}
	t.describeCatalog(e.Catalog, e.DryRun)
	for _, file := range e.Files {
		t.linef("File:      %s", text.Line(file))
	}
}

func describePlace(place release.Place, action release.Action) string {
	if action == release.Withdrawn && place.Next == "" {
		return place.Channel + ", where clusters on it stay"
	}
	if action == release.Withdrawn {
		return place.Channel + ", where clusters on it move to " + place.Next
	}

	var edges []string
	for _, edge := range [][2]string{
		{"replaces", place.Replaces}, {"skips", strings.Join(place.Skips, ", ")}, {"covers", place.SkipRange}, {"leads to", place.Next},
	} {
		if edge[1] != "" {
			edges = append(edges, edge[0]+" "+edge[1])
		}
	}
	if len(edges) == 0 {
		return place.Channel
	}
	return place.Channel + ", where it " + strings.Join(edges, "; ")
}
