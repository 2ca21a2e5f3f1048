package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Diagnosis is what "doctor" found.
type Diagnosis struct {
	Outcome
	Checks []Check `json:"checks"`
}

// Check is one thing that was looked at. The remedy is empty where all is well.
type Check struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Remedy  string  `json:"remedy"`
}

// Verdict says whether a release or an install would work.
type Verdict string

// Only CheckFailed fails the command.
const (
	CheckPassed Verdict = "ok"
	CheckWarned Verdict = "warning"
	CheckFailed Verdict = "failed"
)

func checkPassed(name, format string, args ...any) Check {
	return Check{Name: name, Verdict: CheckPassed, Detail: fmt.Sprintf(format, args...)}
}

func checkWarned(name, detail, remedy string) Check { return Check{name, CheckWarned, detail, remedy} }

func checkFailed(name string, err error, remedy string) Check {
	return Check{name, CheckFailed, err.Error(), remedy}
}

// DoctorRequest is what a release would be given.
type DoctorRequest struct {
	Target
	Repo string
	// Keyless says that the release would sign with the job's identity. SignErr is why it could not sign, in either way.
	Keyless bool
	SignErr error
	// Connect is nil if no cluster is to be asked.
	Connect func() (kube.Cluster, error)
}

// Doctor checks a set-up, and writes nothing. A check that fails does not stop the others.
func (p *Project) Doctor(ctx context.Context, request DoctorRequest) (*Diagnosis, error) {
	charts, versions := p.checkCharts(ctx, request.Repo)
	checks := []Check{p.checkMaintainers(), checkCompiler(), charts}

	reader := publish.ReaderFor(p.Config, request.Registry, p.Registry)
	login, reachable := p.checkLogin(ctx, request.Registry, reader.Repos.Catalog)
	checks = append(checks, login)
	if reachable {
		for _, repository := range reader.Repos.All() {
			checks = append(checks, p.checkVisibility(ctx, repository, request.RequirePublic))
		}
	}
	checks = append(checks, checkSigning(ctx, reader, request, reachable))
	if request.Connect != nil {
		checks = append(checks, p.checkCluster(ctx, request.Connect, versions)...)
	}

	report := &Diagnosis{Outcome: NewOutcome(false), Checks: checks}
	failures := slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Verdict != CheckFailed })
	if len(failures) > 0 {
		return report, fmt.Errorf("%s failed", text.Count(len(failures), "check"))
	}
	return report, nil
}

func (p *Project) checkMaintainers() Check {
	const name, remedy = "maintainer", "Set csv.maintainers in the config. A published bundle keeps them for good."
	maintainers := p.Config.CSV.Maintainers
	if len(maintainers) == 0 {
		return checkWarned(name, "the config names nobody", remedy)
	}
	for _, each := range maintainers {
		if text.PlaceholderEmail(each.Email) {
			return checkWarned(name, each.Email+" can never receive mail", remedy)
		}
	}
	return checkPassed(name, "%s <%s>", maintainers[0].Name, maintainers[0].Email)
}

func checkCompiler() Check {
	if !gobuild.Operator.Available() {
		return checkFailed("controller", errors.New("this binary does not carry it, and there is no Go to compile it"), "Install Go, or use a released binary of agones-olm.")
	}
	return checkPassed("controller", "it can be put into images")
}

// checkCharts also returns the versions that a release would take, oldest first.
func (p *Project) checkCharts(ctx context.Context, location string) (Check, []version.Version) {
	const name, remedy = "charts", "Correct chart.repository or chart.name in the config, or give --repo. A private repository's login goes into its URL."
	repo, err := project.Origin{Repo: location, ProjectDir: p.Dir, Transport: p.Transport}.Repository(p.Config)
	if err != nil {
		return checkFailed(name, err, remedy), nil
	}
	listed, err := repo.Versions(ctx, p.Config.Chart.Name)
	if err != nil {
		return checkFailed(name, err, remedy), nil
	}

	wanted := slices.DeleteFunc(listed, func(v version.Version) bool { return !p.Config.Chart.Versions.Contains(v) })
	if len(wanted) == 0 {
		return checkFailed(name, fmt.Errorf("%s has no version that matches %q", repo, p.Config.Chart.Versions), "Correct chart.versions in the config."), nil
	}
	return checkPassed(name, "%s in %s, up to %s", text.Count(len(wanted), "version"), repo, wanted[len(wanted)-1]), wanted
}

func (p *Project) checkLogin(ctx context.Context, namespace, repository string) (check Check, reachable bool) {
	const name, remedy = "login", "Log in with docker or podman, or set REGISTRY_USERNAME and REGISTRY_PASSWORD, for an account that may write there."
	found, err := p.Registry.CheckLogin(ctx, repository)
	switch {
	case errors.Is(err, registry.ErrDenied):
		return checkFailed(name, err, remedy), false
	case err != nil:
		return checkFailed(name, err, "Check the registry's name, and your network. A private CA goes into SSL_CERT_FILE."), false
	case found:
		return checkPassed(name, "%s accepts it; only a release can tell whether it may write", namespace), true
	case registry.Place{Namespace: namespace}.OnLoopback():
		return checkPassed(name, "there is none, and a registry on loopback seldom needs one"), true
	}
	return checkFailed(name, fmt.Errorf("there is none for %s", namespace), remedy), true
}

func (p *Project) checkVisibility(ctx context.Context, repository string, required bool) Check {
	const name = "repository"
	_, err := p.Registry.Anonymous().Digest(ctx, repository+":latest")
	switch {
	// A registry that hides a repository does not say which tags it lacks.
	case err == nil, errors.Is(err, registry.ErrNotFound):
		return checkPassed(name, "%s can be read without a login", repository)
	case !errors.Is(err, registry.ErrDenied):
		return checkFailed(name, err, "Check the registry's name, and try again.")
	}

	check := checkWarned(name, repository+" is private, or does not exist yet", "Create it, and make it public. Otherwise every cluster needs a pull secret.")
	if required {
		check.Verdict = CheckFailed
	}
	return check
}

func checkSigning(ctx context.Context, reader publish.Reader, request DoctorRequest, reachable bool) Check {
	const name = "signing"
	if request.SignErr != nil {
		return checkFailed(name, request.SignErr, "Correct that, as docs/signing.md describes.")
	}

	before := publish.Snapshot{Reader: reader}
	var err error
	if reachable {
		before.Catalog, err = reader.Catalog(ctx)
	}
	// quay.io denies a repository that does not exist yet, and that has been reported.
	if err != nil && !errors.Is(err, registry.ErrDenied) {
		return checkFailed("catalog", err, "A release reads it first. Check that its repository holds nothing else.")
	}

	switch err := request.mayBuildOn(ctx, before); {
	case err != nil:
		return checkFailed(name, err, "Give the key that the catalog was published with, or sign the catalog with this one.")
	case request.SignKey != nil:
		return checkPassed(name, "with the key %s", request.signedBy())
	case request.Keyless:
		return checkPassed(name, "with this job's identity")
	case request.mayReplace(ctx, before) != nil:
		return checkWarned(name, "the published catalog is signed, so a run from here would publish nothing", "Release from the job that signs, or give --sign-key.")
	}
	return checkPassed(name, "none is asked for")
}
