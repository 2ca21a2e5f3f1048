package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/mail"
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/scaffold"
	"github.com/agones-operator/agones-olm/pkg/text"
)

var (
	releaseTag = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[a-z]+\.?\d*)?$`)
	plainName  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
)

// initPipeline writes a pipeline for the project's own config or, if there is none, also a config that extends the built-in one.
func (a *app) initPipeline(ctx context.Context, f initFlags) error {
	if !plainName.MatchString(a.configName) {
		return usagef("with --ci, --config must be a name such as agones, and not a file")
	}

	var configs fileset.Set
	hasConfig := config.CheckFree(a.dir, a.configName) != nil
	changesConfig := f.Maintainer != nil || f.Repo != "" || !f.Versions.IsZero()
	if _, err := config.Load(a.dir, a.configName); err != nil {
		return err
	}
	if !hasConfig || changesConfig {
		err := a.askMaintainer(ctx, &f)
		if err == nil {
			configs, err = scaffold.Extending(a.configName, f.Request)
		}
		if err != nil {
			return err
		}
	}

	written, err := a.writeWithPipeline(configs, f)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(a.stdout, text.Block(fmt.Sprintf("Wrote    %s\n%s", strings.Join(written, "\n         "), a.pipelineSteps(f))))
	return err
}

func (a *app) pipeline(f initFlags) scaffold.Pipeline {
	p := scaffold.Pipeline{CI: f.ci, Config: a.configName, Registry: f.Registry}
	if releaseTag.MatchString(toolVersion()) {
		p.Release = toolVersion()
	}
	return p
}

func (a *app) writeWithPipeline(configs fileset.Set, f initFlags) ([]string, error) {
	pipeline := a.pipeline(f)
	text, err := pipeline.Text()
	if err != nil {
		return nil, err
	}
	files := configs.Under("config")
	files[pipeline.Path()] = text
	return config.Write(a.dir, files, f.force)
}

func (a *app) pipelineSteps(f initFlags) string {
	login := "Add the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD, of an account that may write to " + f.Registry + "."
	start := "Commit and push these files, and run the workflow from the Actions tab. After that it runs every six hours."
	switch {
	case f.ci == scaffold.GitLab:
		login = strings.Replace(login, "secrets", "CI/CD variables", 1)
		start = "Commit and push these files, allow job tokens to push to the repository, and add a pipeline schedule."
	case a.pipeline(f).OnGitHub():
		login = "Add no secret, because the workflow logs in with its own token."
	}
	return fmt.Sprintf("Next:\n  1. %s\n  2. Check the set-up: %s\n  3. %s\n", login, a.commandLine("doctor"), start)
}

func parseMaintainer(typed string) (*config.Maintainer, error) {
	// A mail header needs quotes around a name such as "Studio, Inc.", and people type none.
	name, rest, _ := strings.Cut(strings.TrimSpace(typed), "<")
	name = strings.Trim(name, `" `)
	address, err := mail.ParseAddress("<" + rest)
	switch {
	case err != nil || name == "":
		return nil, errors.New(`want a name and an address, as "NAME <ADDRESS>"`)
	case text.PlaceholderEmail(address.Address):
		return nil, fmt.Errorf("%s can never receive mail, and a published bundle keeps it for good", address.Address)
	}
	return &config.Maintainer{Name: name, Email: address.Address}, nil
}

// askMaintainer asks on a terminal, until it gets one, unless a flag has given one.
func (a *app) askMaintainer(ctx context.Context, f *initFlags) error {
	file, isFile := a.stdin.(*os.File)
	if f.Maintainer == nil && isFile && term.IsTerminal(int(file.Fd())) {
		a.progress.Say("Who maintains this operator? Every bundle names them, for good. Type NAME <ADDRESS>:")
		for answer := a.readLine(ctx); answer != ""; answer = a.readLine(ctx) {
			maintainer, err := parseMaintainer(answer)
			if err == nil {
				f.Maintainer = maintainer
				break
			}
			a.progress.Say(fmt.Sprintf("That will not do: %v. Try again:", err))
		}
	}
	if f.Maintainer == nil {
		return usagef("every bundle names a maintainer: give --maintainer 'NAME <ADDRESS>'")
	}
	return nil
}

// readLine returns nothing at the end of input, and after Ctrl-C, which cannot interrupt the read itself.
func (a *app) readLine(ctx context.Context) string {
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}
