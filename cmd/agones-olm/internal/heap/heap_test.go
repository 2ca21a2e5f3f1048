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
