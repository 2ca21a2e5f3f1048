// Package heap sets the garbage collector's pace for the program that imports it, unless GOGC or GOMEMLIMIT does.
//
// By default the collector runs whenever the heap has doubled: all the time for a small one, and too late for a large
// one. This package has it wait until the program's memory reaches a floor, or half as much again as is in use.
// The floor rises in a long run, which has more to visit at each cycle.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	firstFloor, lastFloor = 152 << 20, 290 << 20
	// quietCycles is more than a release of all Agones's versions takes. Each further one raises the floor a little.
	quietCycles = 100
	stepUp      = 1 << 20
)

// This runs before the large libraries set themselves up, since it imports none of them.
func init() {
	// Nothing serves a heap profile, though a library links one in.
	runtime.MemProfileRate = 0
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		adjust(struct{}{})
		debug.SetGCPercent(-1)
	}
}

// adjust has itself called again after the next collection.
func adjust(struct{}) {
	live := read("/gc/heap/live:bytes")
	debug.SetMemoryLimit(max(floorAfter(read("/gc/cycles/total:gc-cycles")), overhead()+live*3/2))

	runtime.AddCleanup(new(*byte), adjust, struct{}{})
}

func floorAfter(cycles int64) int64 {
	return min(lastFloor, firstFloor+max(0, cycles-quietCycles)*stepUp)
}

// overhead counts towards the limit, and no collection frees it: stacks, the runtime's tables, and gaps between objects.
// It grows in a long run, and a limit that left no room for it would have the collector run without a pause.
func overhead() int64 {
	const classes = "/memory/classes/"
	return read(classes+"total:bytes") - read(classes+"heap/objects:bytes") - read(classes+"heap/free:bytes") - read(classes+"heap/released:bytes")
}

func read(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
