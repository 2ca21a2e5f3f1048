// Package trial runs operators on a throwaway cluster, to find the faults that only a cluster shows.
//
// A Case is one build, or one upgrade edge, and chart.go has its steps. Local takes cases through them on a control plane
// of its own, where no pod runs. OLM does so on a cluster that the user names, and also takes anyone's bundles.
package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// Build is a bundle to test.
type Build struct {
	Version string
	Bundle  oci.Artifact
	// Operator is the image that runs a chart. Anyone else's bundle has none.
	Operator oci.Artifact
}

// Case is the test of a build or, with From, of an upgrade to it.
type Case struct {
	From *Build
	To   Build
	// Channel is one in which OLM takes that upgrade, or has that build.
	Channel string
}

// Outcome is what became of a case.
type Outcome string

// A case is Skipped if it was not run.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// Result describes one case. Its JSON is part of "-o json".
type Result struct {
	Version string `json:"version"`
	// From is empty unless the case is an upgrade.
	From    string  `json:"from"`
	Outcome Outcome `json:"outcome"`
	// Kubernetes is the server's version. Without RealPods, pods were reported ready and not run.
	Kubernetes string  `json:"kubernetes"`
	RealPods   bool    `json:"realPods"`
	Seconds    float64 `json:"seconds"`
	// Steps are those that passed, and Notes say what was left out.
	Steps []string `json:"steps"`
	Notes []string `json:"notes"`

	// Only a failure has these. Logs is a folder.
	FailedStep string `json:"failedStep"`
	Error      string `json:"error"`
	Logs       string `json:"logs"`
}

// Skip is the result of a case that is not run.
func (c Case) Skip(why string) Result {
	r := c.result(Skipped)
	r.Notes = []string{why}
	return r
}

func (c Case) result(outcome Outcome) Result {
	r := Result{Version: c.To.Version, Outcome: outcome, Steps: []string{}, Notes: []string{}}
	if c.From != nil {
		r.From = c.From.Version
	}
	return r
}

// Name is the version, or the two ends of the upgrade.
func (r Result) Name() string {
	if r.From == "" {
		return r.Version
	}
	return r.From + " to " + r.Version
}

// Err is nil unless the case has failed.
func (r Result) Err() error {
	if r.Outcome != Failed {
		return nil
	}
	subject := "the build "
	if r.From != "" {
		subject = "the upgrade from "
	}
	return fmt.Errorf("%s fails at the step %q: %s\nThe logs are in %s", subject+r.Name(), r.FailedStep, r.Error, r.Logs)
}

// step is one thing that a case does, under the name that reports give it.
type step struct {
	name string
	run  func(context.Context) error
}

// run stops at the first step that fails. The error is for what is no fault of the case.
func (s *session) run(ctx context.Context, c Case, steps []step) (Result, error) {
	r, start := c.result(Passed), time.Now()
	for _, each := range steps {
		err := each.run(ctx)
		if err == nil {
			err = s.operator.check()
		}
		if ctx.Err() != nil {
			return r, ctx.Err()
		}
		if err != nil {
			r.Outcome, r.FailedStep, r.Error = Failed, each.name, err.Error()
			break
		}
		r.Steps = append(r.Steps, each.name)
	}
	r.Kubernetes, r.Seconds = s.kubernetes, time.Since(start).Round(100*time.Millisecond).Seconds()
	r.Notes = append(r.Notes, s.notes...)
	if r.Outcome == Passed {
		return r, nil
	}

	var err error
	r.Logs, err = os.MkdirTemp("", "agones-olm-logs-")
	if err != nil {
		return r, err
	}
	for name, log := range s.operator.logs(ctx) {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.Logs, name), log, 0o600))
	}
	return r, err
}
