// Package heap sets the garbage collector's pace for the program that imports it, unless GOGC does.
//
// By default the collector runs whenever the heap has doubled: all the time for a small one, and too late for a large
// one. This package lets a small heap grow fourfold, and a large one by half.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	roomyHeap = 128 << 20
	// These are in percent. Fresh memory costs more than a short run saves by growing further.
	leastGrowth, mostGrowth = 50, 300
)

// This runs before the large libraries set themselves up, since it imports none of them.
func init() {
	if os.Getenv("GOGC") == "" {
		adjust(struct{}{})
	}
}

// adjust has itself called again after the next collection.
func adjust(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthFor(live[0].Value.Uint64()))

	runtime.AddCleanup(new(*byte), adjust, struct{}{})
}

func growthFor(live uint64) int {
	return min(max(leastGrowth, int(100*roomyHeap/max(live, 1<<20))-100), mostGrowth)
}
