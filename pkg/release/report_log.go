package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/publish"
)

// logNotes tells of the catalogs that a run takes in, and that clusters are not offered.
func logNotes(reader publish.Reader, before publish.Catalog) []string {
	var notes []string
	for _, tag := range before.Dropped {
		notes = append(notes, fmt.Sprintf("The change in %s has lost a race with one that it conflicts with, and is dropped.", tag))
	}

	taken := slices.DeleteFunc(slices.Clone(before.Ahead), func(tag string) bool { return slices.Contains(before.Dropped, tag) })
	ahead := strings.Join(taken, " and ")
	switch {
	case ahead == "":
		return notes
	case before.Latest == "":
		return append(notes, fmt.Sprintf("There is no %s, so this release builds on %s.", reader.Repos.Latest(), ahead))
	}
	return append(notes, fmt.Sprintf("%s lacks changes of %s, so this run takes them in.", reader.Repos.Latest(), ahead))
}
