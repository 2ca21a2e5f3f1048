package chartrepo

import (
	"cmp"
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
	// variants has a listing for each build, where several differ only in their build metadata.
	variants []listing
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
	byVersion := map[version.Version]map[string]listing{}
	for _, l := range listings {
		if byVersion[l.version] == nil {
			byVersion[l.version] = map[string]listing{}
		}

		_, metadata, _ := strings.Cut(l.tag, "+")
		if earlier, twice := byVersion[l.version][metadata]; twice {
			l = choose(earlier, l)
		}
		byVersion[l.version][metadata] = l
	}

	var chosen []listing
	for _, v := range version.Sorted(slices.Collect(maps.Keys(byVersion))) {
		variants := slices.SortedFunc(maps.Values(byVersion[v]), func(a, b listing) int { return cmp.Compare(a.tag, b.tag) })
		chosen = append(chosen, oneOf(variants))
	}
	return chosen
}

// oneOf does not guess between builds of one version, since nothing says which is the newer.
func oneOf(variants []listing) listing {
	if len(variants) == 1 {
		return variants[0]
	}

	v := variants[0].version
	return listing{version: v, variants: variants, fault: fmt.Errorf(
		"the repository has %s and %s, which differ only after the '+' and would both be published as %s: put the archive that you want in a folder, and vendor it once with --repo",
		variants[0].tag, variants[1].tag, v.Tag())}
}

// lockedVariant returns the build that the lock file has settled on, or else l.
func (l listing) lockedVariant(locked Locked) listing {
	for _, matches := range []func(listing) bool{
		func(variant listing) bool { return variant.digest == locked.Digest },
		func(variant listing) bool {
			return variant.digest == "" && strings.HasSuffix(locked.URL, ":"+registryTag(variant.tag))
		},
		// The lock's own digest guards what is downloaded.
		func(variant listing) bool { return variant.digest == "" },
	} {
		if i := slices.IndexFunc(l.variants, matches); i >= 0 {
			return l.variants[i]
		}
	}
	return l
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
