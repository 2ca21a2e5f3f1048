package controller

import "time"

// fight counts the repairs that undo the same edit of one object. Each may roll pods, so they become rarer.
type fight struct {
	undone     string
	repairs    int
	lastRepair time.Time
}

const (
	promptRepairs = 3
	firstDelay    = 15 * time.Second
	longestDelay  = 10 * time.Minute
	// peace is longer than the period at which GitOps tools apply their own version again.
	peace = 15 * time.Minute
)

// delay gives how long a repair must still wait.
func (f fight) delay(undone string, now time.Time) time.Duration {
	if !f.goesOn(undone, now) {
		return 0
	}
	return max(0, f.nextRepair().Sub(now))
}

// after gives the fight once one more repair is made.
func (f fight) after(undone string, now time.Time) fight {
	next := fight{undone: undone, repairs: 1, lastRepair: now}
	if f.goesOn(undone, now) {
		next.repairs += f.repairs
	}
	return next
}

func (f fight) goesOn(undone string, now time.Time) bool {
	return undone == f.undone && now.Sub(f.nextRepair()) < peace
}

func (f fight) nextRepair() time.Time {
	if f.repairs < promptRepairs {
		return f.lastRepair
	}
	const mostDoublings = 10
	return f.lastRepair.Add(min(firstDelay<<min(f.repairs-promptRepairs, mostDoublings), longestDelay))
}
