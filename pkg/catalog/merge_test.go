package catalog

import (
	"fmt"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// historyOf has the builds 1.N.0 of those minors, and has withdrawn 1.1.0 under each of the IDs.
func historyOf(generation int, minors []uint64, withdrawals, undone []string) State {
	s := State{Entries: Entries{}, Record: Record{Generation: generation, Undone: undone}}
	for _, minor := range minors {
		s.Entries[version.Version{Major: 1, Minor: minor}] = Entry{image: "example.com/org/bundle@sha256:1"}
	}
	if withdrawals != nil {
		s.Record.Withdrawn = map[version.Version]Withdrawal{{Major: 1, Minor: 1}: {IDs: withdrawals, In: Mark("example.com/org")}}
	}
	return s
}

func TestMerge(t *testing.T) {
	withdrawn := historyOf(2, []uint64{0}, []string{"a"}, nil)
	withoutID := historyOf(2, []uint64{0}, []string{}, nil)

	for name, c := range map[string]struct {
		a, b State
		want string
	}{
		"a release beside a withdrawal": {withdrawn, historyOf(9, []uint64{0, 1, 2}, nil, nil), "[1.0.0 1.2.0] without [1.1.0]"},
		"an undo":                       {withdrawn, historyOf(1, []uint64{0, 1}, nil, []string{"a"}), "[1.0.0 1.1.0] without []"},
		"an undo of another withdrawal": {withdrawn, historyOf(9, []uint64{0, 1}, nil, []string{"b"}), "[1.0.0] without [1.1.0]"},
		"an undo of one of two": {
			historyOf(2, []uint64{0}, []string{"a", "b"}, nil), historyOf(9, []uint64{0, 1}, nil, []string{"a"}), "[1.0.0] without [1.1.0]",
		},
		"record 2, and an earlier catalog": {withoutID, historyOf(1, []uint64{0, 1}, nil, nil), "[1.0.0] without [1.1.0]"},
		"record 2, and its undo":           {withoutID, historyOf(3, []uint64{0, 1}, nil, nil), "[1.0.0 1.1.0] without []"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, pair := range [][2]State{{c.a, c.b}, {c.b, c.a}} {
				var merged State
				merged.Entries, merged.Record = Merge(pair[0], pair[1])
				if got := fmt.Sprint(merged.Entries.Versions(), " without ", merged.Record.History().Withdrawn); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
				if !merged.Covers(c.a) || !merged.Covers(c.b) {
					t.Error("the merge does not cover both")
				}
			}
			if c.a.Covers(c.b) && c.b.Covers(c.a) {
				t.Error("two histories that differ cover each other")
			}
		})
	}
}
