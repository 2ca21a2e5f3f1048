package chartrepo

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// contents is what a repository has of one chart.
type contents struct {
	// listings is oldest first.
	listings []listing
	// ignored says why each entry without a usable version was passed over.
	ignored []string
}

// listing is one chart version that a repository offers.
type listing struct {
	version version.Version
	// tag is the version as the repository spells it.
	tag string
	url string
	// digest is empty where the repository gives none.
	digest string
	date   time.Time
	// fault says why the listing cannot be used.
	fault error
}

// download is a listing's archive, not yet checked.
type download struct {
	archive []byte
	// url holds no credentials.
	url  string
	date time.Time
}

// onePerVersion returns the listings oldest first.
func onePerVersion(listings []listing) []listing {
	byVersion := map[version.Version]listing{}
	for _, l := range listings {
		if earlier, twice := byVersion[l.version]; twice {
			l = choose(earlier, l)
		}
		byVersion[l.version] = l
	}
	return slices.SortedFunc(maps.Values(byVersion), func(a, b listing) int { return a.version.Compare(b.version) })
}

// choose decides between two listings of one version. Neither may hide the other's fault or digest.
func choose(earlier, later listing) listing {
	switch {
	case earlier.fault != nil:
		return earlier
	case later.fault != nil, earlier.digest == "", earlier.digest == later.digest:
		return later
	case later.digest == "":
		return earlier
	}
	later.fault = errors.New("the index lists it twice, with different digests")
	return later
}

// undated is the date of a chart for which upstream gives none.
var undated = time.Unix(0, 0).UTC()

func parseDate(text string) (time.Time, error) {
	if text == "" {
		return undated, nil
	}

	// Python's YAML writer puts a space where Helm puts a T.
	date, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
	date = date.UTC().Truncate(time.Second)
	fitsLock := date.Year() >= 0 && date.Year() <= 9999
	if err != nil || !fitsLock {
		return undated, fmt.Errorf("the index gives its date as %q, not as in 2026-08-12T19:24:46Z", text)
	}
	return date, nil
}
