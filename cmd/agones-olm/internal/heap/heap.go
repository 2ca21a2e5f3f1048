// Package heap sets the garbage collector's pace for the program that imports it, unless GOGC or GOMEMLIMIT does.
//
// By default the collector runs whenever the heap has doubled: all the time for a small one, and too late for a large
// one. This package has it wait until the program's memory reaches a fixed size, or half as much again as is in use.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastLimit = 170 << 20
	// overhead is for stacks and the runtime's own tables, which count towards the limit.
	overhead = 24 << 20
)

// This runs before the large libraries set themselves up, since it imports none of them.
func init() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		adjust(struct{}{})
		debug.SetGCPercent(-1)
	}
}

// adjust has itself called again after the next collection.
func adjust(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(limitFor(int64(live[0].Value.Uint64())))

	runtime.AddCleanup(new(*byte), adjust, struct{}{})
}

func limitFor(live int64) int64 { return max(leastLimit, live*3/2+overhead) }
