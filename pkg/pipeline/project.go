// Package pipeline orders the stages of a release, in parallel across versions.
package pipeline

import (
	"fmt"
	"net/http"
	"path"
	"path/filepath"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/image"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Project is a project folder with its config, and all that it may use of the outside world.
type Project struct {
	Dir    string
	Config *config.Config

	// ToolVersion keys the cache. ToolBuild differs between any two builds of the tool that may generate differently.
	ToolVersion string
	ToolBuild   func() string
	CacheDir    string
	// Transport reaches chart repositories.
	Transport http.RoundTripper
	Registry  *registry.Client
	Progress  Progress
}

// Progress hears of long work, from several goroutines at once.
type Progress interface {
	// Step says that one more item of a stage is done.
	Step(stage, item string, done, total int)
	// Say passes on something that the user should know before the run ends.
	Say(text string)
}

// Options holds the flags of every stage.
type Options struct {
	// Repo and Versions override the config's.
	Repo     string
	Versions version.Range
	// Check reports drift instead of writing.
	Check bool
	// Select names the suites and rules to run.
	Select []string
	// Strict makes a warning stop a version as an error does.
	Strict bool
	// Platforms may be empty: then DefaultPlatforms serve, as far as a base image has them.
	Platforms, DefaultPlatforms []image.Platform
	// CatalogBase is an image, NoBase, or empty to keep the published catalog's.
	CatalogBase string

	Registry      string
	DryRun        bool
	PinOperands   bool
	RequirePublic bool
}

// NoBase is the CatalogBase of a catalog that holds only files.
const NoBase = "scratch"

// Paths are relative to the project and use slashes, as they are shown. onDisk finds them.

func (p *Project) bundlesDir() string { return path.Join("bundles", p.Config.Package) }

func (p *Project) bundleDir(v version.Version) string { return path.Join(p.bundlesDir(), v.String()) }

// CatalogDir is the folder of the project's catalog, relative to the project.
func (p *Project) CatalogDir() string { return path.Join("catalog", p.Config.Package) }

func (p *Project) catalogFile() string { return path.Join(p.CatalogDir(), catalog.FileName) }

func (p *Project) archive(v version.Version) string {
	return fmt.Sprintf("charts/%[1]s/%[1]s-%s.tgz", p.Config.Chart.Name, v.Upstream())
}

func (p *Project) onDisk(relative string) string {
	return filepath.Join(p.Dir, filepath.FromSlash(relative))
}

// shown is a path as the user would type it from where they are.
func (p *Project) shown(relative string) string { return filepath.ToSlash(p.onDisk(relative)) }
