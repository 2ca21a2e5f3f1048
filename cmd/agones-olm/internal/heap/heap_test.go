package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheLimitFollowsWhatIsInUse(t *testing.T) {
	adjust(struct{}{})
	inUse := make([]byte, 400<<20)

	for range 1000 {
		runtime.GC()
		if debug.SetMemoryLimit(-1) >= 600<<20 {
			runtime.KeepAlive(inUse)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("with 400 MiB in use, the limit stays at %d MiB", debug.SetMemoryLimit(-1)>>20)
}

func TestTheFloorRisesOnlyInALongRun(t *testing.T) {
	for cycles, want := range map[int64]int64{0: 152, 100: 152, 150: 202, 10_000: 290} {
		if got := floorAfter(cycles) >> 20; got != want {
			t.Errorf("after %d cycles the floor is %d MiB", cycles, got)
		}
	}
}
