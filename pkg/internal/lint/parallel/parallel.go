// Package parallel spreads work that cannot fail over the processors.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map returns the result of work for each item, in the items' order.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // no work fails

	return results
}
