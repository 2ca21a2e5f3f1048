package pipeline

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// job is one build on its way through the stages. It keeps only small results, so that memory
// follows the number of workers and not the number of versions.
type job struct {
	version version.Version
	// previous is the build that clusters upgrade from. Its source is needed to check the edge.
	previous *job

	mu       sync.Mutex
	users    int
	generate func() (*Source, error)

	obsolete bool
	// entry is for the project's catalog.
	entry *catalog.Entry
	// changed lists the files that differed on disk, and created says that there were none.
	changed []string
	created bool
	report  check.Report
	record  buildRecord
	images  *images
	// stage names where err arose.
	stage string
	err   error
}

func (r *run) newJobs() []*job {
	var jobs []*job
	var previous *job
	for _, v := range r.builds(r.store) {
		j := &job{version: v, previous: previous, users: 1}
		j.generate = sync.OnceValues(func() (*Source, error) { return r.generate(r.store, v) })
		if previous != nil {
			previous.users++
		}
		if jobs = append(jobs, j); v.Pre == "" {
			previous = j
		}
	}
	return jobs
}

func (j *job) generator() func() (*Source, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.generate
}

func (j *job) source() (*Source, error) { return j.generator()() }

// prepare starts on the source in the background. Whoever asks for it gets any error.
func (j *job) prepare() {
	generate := j.generator()
	go func() { _, _ = generate() }()
}

// done lets go of the job's source, and of the previous job's, once nobody is left to need them.
func (j *job) done() {
	for _, used := range []*job{j, j.previous} {
		if used != nil {
			used.mu.Lock()
			if used.users--; used.users == 0 {
				used.generate = nil
			}
			used.mu.Unlock()
		}
	}
}

// workers is capped because each holds some tens of megabytes of parsed CRDs.
func workers() int { return min(runtime.GOMAXPROCS(0), 6) }

// each calls work for the items in order, at most limit at a time, and stops at the first error.
func each[T any](ctx context.Context, progress Progress, stage string, limit int, items []T, work func(context.Context, T) (name string, err error)) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	var mu sync.Mutex
	done := 0
	for _, item := range items {
		group.Go(func() error {
			if inner.Err() != nil {
				return nil
			}
			name, err := work(inner, item)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				done++
				progress.Step(stage, name, done, len(items))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
