// Package stage runs one stage of a release over many versions, in parallel.
package stage

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Progress hears of long work, from several goroutines at once.
type Progress interface {
	// Step says that one more item of a stage is done.
	Step(stage, item string, done, total int)
	// Say passes on something that the user should know before the run ends.
	Say(text string)
}

// Stage is a named step that treats each version by itself.
type Stage struct {
	Name     string
	Progress Progress
	// Workers is how many versions are in hand at once.
	Workers int
}

// Computing returns a stage whose work is bound by the processor.
func Computing(name string, progress Progress) Stage {
	return Stage{Name: name, Progress: progress, Workers: Workers()}
}

// Workers is how many versions to compute at once. Each holds some tens of megabytes of parsed CRDs.
func Workers() int {
	const most = 6
	return min(runtime.GOMAXPROCS(0), most)
}

// Result is what became of one version. Value may be filled in part when there is an error.
type Result[T any] struct {
	Version version.Version
	Value   T
	Err     error
}

// Run calls work for each version, and returns the results in the same order.
// A version that fails does not stop the others, unless its error is Fatal.
func Run[T any](ctx context.Context, s Stage, versions []version.Version, work func(context.Context, version.Version) (T, error)) ([]Result[T], error) {
	var mu sync.Mutex
	done := 0

	return Map(ctx, s.Workers, versions, func(ctx context.Context, v version.Version) (Result[T], error) {
		value, err := work(ctx, v)
		if IsFatal(err) {
			return Result[T]{}, err
		}
		if ctx.Err() != nil {
			return Result[T]{}, ctx.Err()
		}

		mu.Lock()
		defer mu.Unlock()
		done++
		s.Progress.Step(s.Name, v.String(), done, len(versions))
		return Result[T]{Version: v, Value: value, Err: err}, nil
	})
}

// Map calls work for each item, at most limit at a time, and stops at the first error.
func Map[In, Out any](ctx context.Context, limit int, items []In, work func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)

	for i, item := range items {
		group.Go(func() (err error) {
			if groupCtx.Err() != nil {
				return groupCtx.Err()
			}
			results[i], err = work(groupCtx, item)
			return err
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, ctx.Err()
}

// Await runs work that takes no context, such as a chart's templates, and abandons it when ctx ends.
// The work may then go on until the program exits, so it must write nothing.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	finished := make(chan outcome, 1)
	go func() {
		value, err := work()
		finished <- outcome{value, err}
	}()

	select {
	case result := <-finished:
		return result.value, result.err
	case <-ctx.Done():
		var none T
		return none, Fatal(ctx.Err())
	}
}
