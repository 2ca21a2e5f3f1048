package release

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Status is what a registry has published.
type Status struct {
	Outcome
	Catalog *CatalogStatus `json:"catalog"`
	Builds  []BuildStatus  `json:"builds"`
}

// Signed says whether images have a signature.
type Signed string

// Only a key can tell whose a signature is.
const (
	SignedYes        Signed = "yes"
	SignedNo         Signed = "no"
	SignedUnverified Signed = "unverified"
)

// CatalogStatus is the catalog's own image.
type CatalogStatus struct {
	CatalogImage
	Base      string         `json:"base"`
	Platforms []oci.Platform `json:"platforms"`
	Signed    Signed         `json:"signed"`
	Differs   []string       `json:"differs"`
}

// BuildStatus is one build, in the catalog or withdrawn from it.
type BuildStatus struct {
	Version       version.Version `json:"version"`
	OperatorImage string          `json:"operatorImage"`
	BundleImage   string          `json:"bundleImage"`
	// Date is when upstream published the chart. No image holds the time of its build.
	Date    time.Time `json:"date"`
	Runtime Runtime   `json:"runtime"`
	Signed  Signed    `json:"signed"`
	// Tested is nil unless the release that published it had --test.
	Tested *catalog.Tested `json:"tested"`
	// Reason is why a rebuild was made. Deprecated and Withdrawn are the messages, or empty.
	Reason     string `json:"reason"`
	Deprecated string `json:"deprecated"`
	Withdrawn  string `json:"withdrawn"`
	// Differs names what would come out differently today. It is looked at only for each version's newest build.
	Differs []string `json:"differs"`

	bases []oci.Base
}

// Runtime is the program that an operator image runs. What cannot be read from it is empty.
type Runtime struct {
	// Name is the base image or, for our own controller, "builtin".
	Name string `json:"name"`
	Go   string `json:"go"`
	Helm string `json:"helm"`
}

const builtinRuntime = "builtin"

// StatusRequest is what "status" takes.
type StatusRequest struct {
	Registry string
	// Repo overrides the config's chart repository.
	Repo string
	// Key may be nil.
	Key *sign.PublicKey
}

// Status describes every build that a registry has published.
func (p *Project) Status(ctx context.Context, request StatusRequest) (*Status, error) {
	report := &Status{Outcome: NewOutcome(false), Builds: []BuildStatus{}}
	reader, found, err := p.existing(ctx, registry.Place{Namespace: request.Registry})
	if err != nil {
		return report, err
	}
	listing, err := found.Listing()
	if err != nil {
		return report, err
	}
	look := inspector{reader: reader, catalog: found, key: request.Key, deprecated: listing.Deprecated(found.Entries.Versions())}

	builds, err := stage.Run(ctx, stage.Stage{Name: "read", Progress: p.Progress, Workers: 4}, found.Known(), look.build)
	if err != nil {
		return report, err
	}
	for _, build := range builds {
		report.Builds = append(report.Builds, build.Value)
		if build.Err != nil {
			report.warn("%s cannot be read whole: %v", build.Version, build.Err)
		}
	}

	report.Catalog = &CatalogStatus{
		CatalogImage: describeCatalog(reader, found),
		Base:         found.Record.Base,
		Platforms:    append([]oci.Platform{}, found.Record.Platforms...),
		Differs:      []string{},
	}
	report.Catalog.Signed, err = look.signed(ctx, reader.Own(found))
	if err != nil {
		return report, err
	}

	today, err := p.compareWithToday(ctx, reader, found, report.Builds, request)
	for i, build := range report.Builds {
		report.Builds[i].Differs = list(today.builds[build.Version])
	}
	report.Catalog.Differs = list(today.catalog)
	report.Warnings = append(report.Warnings, today.warnings...)
	return report, err
}

type inspector struct {
	reader     publish.Reader
	catalog    publish.Catalog
	key        *sign.PublicKey
	deprecated map[version.Version]string
	programs   sign.Programs
}

// build returns what it got to when it fails.
func (i *inspector) build(ctx context.Context, v version.Version) (BuildStatus, error) {
	operator, bundle := i.reader.KnownImages(i.catalog.State, v)
	status := BuildStatus{
		Version:       v,
		OperatorImage: operator.Reference,
		BundleImage:   bundle.Reference,
		Signed:        SignedNo,
		Tested:        i.catalog.Record.Builds[v].Tested,
		Reason:        i.catalog.Record.Reasons[v],
		Deprecated:    i.deprecated[v],
		Withdrawn:     i.catalog.Record.Withdrawn[v].Reason,
		Differs:       []string{},
	}

	err := i.reader.Client.Read(ctx, operator.Reference, func(artifact oci.Artifact) error {
		bases, about, err := oci.Unpack(artifact)
		if err != nil {
			return err
		}
		status.bases, status.Date = bases, about.Created
		program, err := i.programs.Of(bases[0])
		status.Runtime = runtimeOf(bases[0], program)
		return err
	})
	if err != nil {
		return status, err
	}
	status.Signed, err = i.signed(ctx, operator, bundle)
	return status, err
}

func (i *inspector) signed(ctx context.Context, images ...catalog.Image) (Signed, error) {
	for _, listed := range images {
		if signed, err := i.hasSignature(ctx, listed); err != nil || !signed {
			return SignedNo, err
		}
	}
	if i.key == nil {
		return SignedUnverified, nil
	}
	return SignedYes, nil
}

func (i *inspector) hasSignature(ctx context.Context, listed catalog.Image) (bool, error) {
	if i.key == nil {
		return sign.Present(ctx, i.reader.Client, listed.Reference)
	}
	return i.key.Signed(ctx, i.reader.Client, listed.Reference, listed.Identities[0])
}

func runtimeOf(base oci.Base, program *debug.BuildInfo) Runtime {
	runtime := Runtime{Name: builtinRuntime}
	if name, _ := base.Origin(); name != "" {
		runtime.Name = name
	}
	if program == nil {
		return runtime
	}

	runtime.Go = program.GoVersion
	isHelm := func(module *debug.Module) bool { return strings.HasPrefix(module.Path, "helm.sh/helm/") }
	if i := slices.IndexFunc(program.Deps, isHelm); i >= 0 {
		runtime.Helm = program.Deps[i].Version
	}
	return runtime
}
