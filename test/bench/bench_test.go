//go:build real

// Package bench times releases beside today's tools. It reports a missed target, and fails only if the work is not done.
package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// results is a Markdown table.
type results []string

func (r *results) add(met bool, format string, args ...any) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	*r = append(*r, "| "+fmt.Sprintf(format, args...)+" | "+verdict+" |")
}

func (r *results) String() string {
	return "\n| Work | Ours | Beside | Result | Target | |\n|---|---|---|---|---|---|\n" + strings.Join(*r, "\n")
}

func TestBenchmark(t *testing.T) {
	const rounds = 3
	var fullRuns, nextRuns []sample
	var complete project
	for round := range rounds {
		fullRuns = append(fullRuns, newProject(t, fmt.Sprint("full", round)).release(t, "51 versions"))

		complete = allButTheNewest(t, fmt.Sprint("one", round))
		nextRuns = append(nextRuns, complete.release(t, "1.60.0; 50 from before"))
	}
	full := summarize(fullRuns)
	next := summarize(nextRuns)

	versions := complete.bundled(t)
	baseline := baselineRelease(t, versions)
	ourCheck, theirCheck := validation(t, complete.dir+"/bundles/agones-operator/1.60.0")

	single := newProject(t, "few")
	single.release(t, "1.60.0", "--versions", "1.60.0")
	idleFew := single.idleRequests(t, "--versions", "1.60.0")
	idleAll := complete.idleRequests(t)

	crowded := newProject(t, "large")
	crowded.charts = tenfold(t, versions)
	large := crowded.release(t, "510 versions")

	table := &results{}
	table.add(baseline.seconds >= 8*full.seconds,
		"Release of all 51 versions | %.1f s | today's tools, %.0f s | %.1f times faster | 8",
		full.seconds, baseline.seconds, baseline.seconds/full.seconds)
	table.add(full.seconds >= 8*next.seconds,
		"One new version, with 50 published | %.2f s | the full release | 1/%.1f | 1/8",
		next.seconds, full.seconds/next.seconds)
	table.add(idleAll <= idleFew,
		"Nothing new, with 51 published | %d requests, no write | with 1 published, %d | | no growth",
		idleAll, idleFew)
	table.add(theirCheck >= 10*ourCheck,
		"`validate` of the 1.60.0 bundle | %.2f s | operator-sdk and scorecard, %.1f s | %.1f times faster | 10",
		ourCheck, theirCheck, theirCheck/ourCheck)
	table.add(full.megabytes < 600,
		"Peak memory of the full release | %.0f MB | | | 600 MB",
		full.megabytes)
	table.add(large.seconds <= 11*full.seconds,
		"510 versions, time | %.0f s | 51 versions | %.1f times | 11",
		large.seconds, large.seconds/full.seconds)
	table.add(large.megabytes <= 2*full.megabytes,
		"510 versions, memory | %.0f MB | 51 versions | %.1f times | 2",
		large.megabytes, large.megabytes/full.megabytes)
	t.Log(table)
}
