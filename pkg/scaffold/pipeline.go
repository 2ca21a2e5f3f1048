package scaffold

import (
	"bytes"
	"strings"
	"text/template"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/project"
)

// CI is a service that runs pipelines.
type CI string

// The services, as --ci names them.
const (
	GitHub CI = "github"
	GitLab CI = "gitlab"
)

// Pipeline is what releases one config unattended.
type Pipeline struct {
	CI               CI
	Config, Registry string
	// Release is the tag of the tool that it runs, or empty for the newest.
	Release string
}

// OnGitHub reports whether the registry is GitHub's own, which takes the job's token for a login.
func (p Pipeline) OnGitHub() bool { return p.CI == GitHub && strings.HasPrefix(p.Registry, "ghcr.io/") }

// Path names the pipeline's file in the project.
func (p Pipeline) Path() string {
	if p.CI == GitLab {
		return ".gitlab-ci.yml"
	}
	return ".github/workflows/release-" + p.Config + ".yaml"
}

// Text is that file's content.
func (p Pipeline) Text() ([]byte, error) {
	name := string(p.CI) + ".yaml.tmpl"
	// A workflow has braces of its own.
	parsed, err := template.New(name).Delims("[[", "]]").ParseFS(templates, "templates/"+name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, p)
	return text.Bytes(), err
}

// Extending returns a config that has only what the request changes in a built-in one. It is named from the config folder.
func Extending(builtin string, request Request) (fileset.Set, error) {
	cfg := &config.Config{
		FormatVersion: config.FormatVersion,
		Extends:       builtin,
		Registry:      request.Registry,
		Chart:         config.Chart{Versions: request.Versions},
	}
	request.credit(&cfg.CSV)
	if request.Repo != "" {
		repo, err := project.Origin{Repo: request.Repo, ProjectDir: request.ProjectDir}.Repository(cfg)
		if err != nil {
			return nil, err
		}
		cfg.Chart.Repository = inConfig(repo)
	}

	text, err := fill("extends.yaml.tmpl", cfg)
	return fileset.Set{builtin + ".yaml": text}, err
}
