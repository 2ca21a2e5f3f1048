package heap

import "testing"

func TestGrowth(t *testing.T) {
	for live, want := range map[uint64]int{0: 300, 4 << 20: 300, 32 << 20: 300, 64 << 20: 100, 100 << 20: 50, 8 << 30: 50} {
		if got := growthFor(live); got != want {
			t.Errorf("with %d MiB live, the heap may grow by %d%%, want %d%%", live>>20, got, want)
		}
	}
}
