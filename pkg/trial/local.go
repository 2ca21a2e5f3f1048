package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/controlplane"
	"github.com/agones-operator/agones-olm/pkg/stage"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Local runs cases on control planes of its own. The operators are processes of this machine, and no pod runs.
type Local struct {
	Config *config.Config
	Finder controlplane.Finder
	// Timeout bounds each wait.
	Timeout  time.Duration
	Progress stage.Progress
}

// Run returns the results in the order of the cases. It is quickest if each starts with the build that the one before ends with.
func (l Local) Run(ctx context.Context, cases []Case) (results []Result, err error) {
	if len(cases) == 0 {
		return nil, nil
	}
	if runtime.GOOS != "linux" {
		return nil, errors.New("an operator's program runs only on Linux: test there, or give --kubeconfig")
	}
	programs, err := l.Finder.Find(ctx, l.kubernetesFor(cases))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "agones-olm-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	done := 0
	var reporting sync.Mutex
	report := func(r Result) {
		reporting.Lock()
		defer reporting.Unlock()
		done++
		l.Progress.Step("test", r.Name(), done, len(cases))
	}

	// One more than there are cores, since a case spends much of its time waiting.
	lanes := stage.Workers() + 1
	shares := slices.Collect(slices.Chunk(cases, (len(cases)+lanes-1)/lanes))
	images := &operatorImages{dir: dir}
	byLane, err := stage.Map(ctx, lanes, shares, func(ctx context.Context, share []Case) ([]Result, error) {
		return l.runInTurn(ctx, share, report, func() (*localCluster, error) { return l.startCluster(ctx, programs, dir, images) })
	})
	return slices.Concat(byLane...), err
}

// kubernetesFor returns the oldest minor that every build supports, and that has the operator's admission policy.
func (l Local) kubernetesFor(cases []Case) version.Line {
	minors := []version.Line{{Major: 1, Minor: 30}}
	for _, c := range cases {
		v, _ := version.Parse(c.To.Version) // a chart's build has one
		row, _ := l.Config.KubernetesFor(v)
		minors = append(minors, row.Min)
	}
	return slices.MaxFunc(minors, version.Line.Compare)
}

// runInTurn keeps a cluster for as long as its cases pass, and its CRDs are those that the next one starts with.
func (l Local) runInTurn(ctx context.Context, cases []Case, report func(Result), start func() (*localCluster, error)) ([]Result, error) {
	var results []Result
	var builds ends
	var current *localCluster
	defer func() { current.stop() }()

	for _, c := range cases {
		var err error
		builds, err = readEnds(c, builds)
		if err != nil {
			return nil, err
		}
		if current == nil || !current.hasCRDsOf(builds.from) || results[len(results)-1].Outcome == Failed {
			current.stop()
			current, err = start()
			if err != nil {
				return nil, err
			}
		}

		s := &chartSession{session: &session{cluster: current.cluster, ends: builds, operator: current}, cfg: l.Config}
		r, err := s.test(ctx, c)
		if err := errors.Join(err, current.server.Check()); err != nil {
			return nil, fmt.Errorf("testing %s: %w", r.Name(), err)
		}
		report(r)
		results = append(results, r)
	}
	return results, nil
}
