//go:build real

package harness

import "testing"

// Long marks a test that "make e2e-short" leaves out, so that a first .ci/run fits in 45 minutes on two slow cores.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip(`long; "make e2e" runs it`)
	}
}

// ForLongTests marks a preparation that only those tests need.
func ForLongTests(prepare Preparation) Preparation {
	return func(scratch string) error {
		if testing.Short() {
			return nil
		}
		return prepare(scratch)
	}
}
