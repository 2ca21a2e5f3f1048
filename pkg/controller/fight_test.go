package controller

import (
	"slices"
	"testing"
	"time"
)

func TestRepairsOfOneEditBecomeRarer(t *testing.T) {
	const edit = "rival set .spec.replicas"
	var f fight
	var delays []float64
	now := time.Unix(0, 0)
	for range 11 {
		delay := f.delay(edit, now)
		now = now.Add(delay)
		delays, f = append(delays, delay.Seconds()), f.after(edit, now)
	}

	if want := []float64{0, 0, 0, 15, 30, 60, 120, 240, 480, 600, 600}; !slices.Equal(delays, want) {
		t.Errorf("the repairs wait %v seconds, want %v", delays, want)
	}
	if delay := f.delay("kubectl-edit set .spec.paused", now); delay != 0 {
		t.Errorf("another edit waits %s", delay)
	}
	if later := now.Add(time.Hour); f.after(edit, later).delay(edit, later) != 0 {
		t.Error("the fight is remembered after an hour of peace")
	}
}
