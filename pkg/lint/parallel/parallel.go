// Package parallel spreads work that cannot fail over the processors.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map returns the result of work for each item, in the items' order. A panic in work becomes the caller's.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	return MapUpTo(runtime.GOMAXPROCS(0), items, work)
}

// MapUpTo is Map with at most so many items in hand at once.
func MapUpTo[In, Out any](workers int, items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	panics := make([]any, len(items))

	var group errgroup.Group
	group.SetLimit(workers)
	for i, item := range items {
		group.Go(func() error {
			defer func() { panics[i] = recover() }()
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // no work fails

	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return results
}
