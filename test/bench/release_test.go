//go:build real

package bench

import (
	"fmt"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const rounds = 3

// TestRelease has a subtest for each further row that takes long, so that -run can choose.
func TestRelease(t *testing.T) {
	t.Setenv("COSIGN_PASSWORD", fixture.KeyPassword)
	key, _ := harness.CosignKeys(t, t.TempDir())

	var fullRuns, baselineRuns, signedRuns, nextRuns []sample
	var versions []string
	for round := range rounds {
		p := newProject(t, fmt.Sprint("full", round))
		fullRuns = append(fullRuns, p.release(t, "51 versions"))
		versions = p.bundled(t)
		nextRuns = append(nextRuns, p.releaseNext(t, 61))
		signedRuns = append(signedRuns, newProject(t, fmt.Sprint("signed", round)).release(t, "51 versions", "--sign-key", key))
		// The machine's speed drifts within minutes, so the two sides take turns.
		baselineRuns = append(baselineRuns, baselineRelease(t, fmt.Sprint("baseline", round), versions))
	}
	full, baseline := summarize(fullRuns), summarize(baselineRuns)
	signed, next := summarize(signedRuns), summarize(nextRuns)

	table := &results{}
	defer t.Log(table)
	table.add("Release of all 51 versions | %.1f s | today's tools, %.0f s | %.1f times faster",
		full.seconds, baseline.seconds, baseline.seconds/full.seconds)
	for round := range rounds {
		table.add("Round %d | %.1f s | %.0f s |", round+1, fullRuns[round].seconds, baselineRuns[round].seconds)
	}
	table.add("Its peak memory | %.0f MB | |", full.megabytes)
	table.add("The same, signed | %.1f s | unsigned, %.1f s | %.2f times; the tool's own CPU %.2f times",
		signed.seconds, full.seconds, signed.seconds/full.seconds, signed.cpuSeconds/full.cpuSeconds)
	table.add("One new tag, with 51 published | %.2f s | the full release | 1/%.1f",
		next.seconds, full.seconds/next.seconds)

	t.Run("idle", func(t *testing.T) {
		requests := func(namespace, want string, flags ...string) int {
			p := newProject(t, namespace)
			p.release(t, want, flags...)
			return p.idleRequests(t, flags...)
		}
		few, all := requests("few", "1.60.0", "--versions", "1.60.0"), requests("all", "51 versions")
		table.add("Nothing new, with 51 published | %d requests, no write | with 1 published, %d |", all, few)
	})
	t.Run("510", func(t *testing.T) { measureTenfold(t, table, versions, full, next) })
	t.Run("distant", func(t *testing.T) { measureDistant(t, table) })
}

func measureTenfold(t *testing.T, table *results, versions []string, full, next sample) {
	p := newProject(t, "large")
	p.charts = tenfold(t, versions)
	large := p.release(t, "510 versions")

	// The first of these follows ten patches, and so has ten edges to check. The others have one, as with 51.
	var nextRuns []sample
	for round := range rounds {
		nextRuns = append(nextRuns, p.releaseNext(t, 61+round))
	}
	largeNext := summarize(nextRuns)

	table.add("One new tag, with 510 published | %.2f s; with ten edges %.2f s | with 51 | %.1f times",
		largeNext.seconds, nextRuns[0].seconds, largeNext.seconds/next.seconds)
	table.add("510 versions, time | %.0f s | 51 versions | %.1f times",
		large.seconds, large.seconds/full.seconds)
	table.add("510 versions, memory | %.0f MB | 51 versions | %.1f times",
		large.megabytes, large.megabytes/full.megabytes)
}

func measureDistant(t *testing.T, table *results) {
	p := newProject(t, "distant")
	front := newDistant(t, p.host)
	p.host = front.host

	full := p.release(t, "51 versions")
	requests := front.requests()
	next := p.releaseNext(t, 61)
	blobs, manifests, tags := front.busiestSecond("blobs"), front.busiestSecond("manifests"), front.busiestSecond("tags")

	table.add("With 50 ms on each request | %.0f s and %d requests; one new tag %.1f s | | at most %d, %d and %d a second for blobs, manifests and tag lists",
		full.seconds, requests, next.seconds, blobs, manifests, tags)
}
