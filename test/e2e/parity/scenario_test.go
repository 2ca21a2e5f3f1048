//go:build real

package parity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

// scenario is a chart, and a script that Helm and the operator must both follow to the same results.
type scenario struct {
	// charts are its versions, oldest first.
	charts []fixture.Chart
	script func(t *testing.T, r *run)

	// volatile are keys of annotations or ConfigMaps whose values no two runs share.
	volatile []string
	// replace has Helm replace whole objects. Its patches fail or lose entries where a list repeats a merge key.
	replace bool
	// ownRevisions says that the operator stores revisions which Helm has no cause for, or the other way round.
	ownRevisions bool
}

// installer is Helm or the operator.
type installer interface {
	// apply installs or upgrades, and returns when that has succeeded.
	apply(t *testing.T, version, values string)
	restart(t *testing.T)
	remove(t *testing.T)
	// catchUp gives it the chance to react to what has happened in the cluster.
	catchUp(t *testing.T)
	writes(t *testing.T) []harness.Write
}

// run is one pass through a script.
type run struct {
	*harness.Cluster
	installer installer
	observer  *observer
	// record takes the observation after each step.
	record func(t *testing.T, step string, seen observation)

	version, values string
}

func (s scenario) publish(t *testing.T) (release harness.Release, repository, printed string, err error) {
	t.Helper()
	repository = fixture.Repository(t, s.charts...)
	release, printed, err = harness.Scaffold(t, harness.Binary(), s.charts[0].Name, repository, "--versions", ">="+s.charts[0].Version)
	return release, repository, printed, err
}

// compare runs the script with Helm, clears the cluster, and runs it with the operator under the same names.
// It returns the release, and what agones-olm printed.
func (s scenario) compare(t *testing.T, shared *harness.Cluster) (harness.Release, string) {
	release, repository, printed, err := s.publish(t)
	harness.Check(t, err)
	c := shared.For(t, release.Product)
	ours := newOperator(t, c, release)

	helm := newHelm(t, c, repository, s.replace)
	var wanted []observation
	withHelm := s.newRun(c, helm, helm.hooks)
	withHelm.record = func(_ *testing.T, _ string, seen observation) { wanted = append(wanted, seen) }
	s.script(t, withHelm)
	if t.Failed() || len(withHelm.observer.watched) == 0 {
		t.Fatal("Helm itself does not do what the script expects, or installs nothing")
	}
	withHelm.observer.deleteAll(t)

	withOperator := s.newRun(c, ours, helm.hooks)
	withOperator.observer.alsoWatch(withHelm.observer)
	withOperator.record = s.comparer(wanted)
	s.script(t, withOperator)

	for _, trouble := range []string{"forbidden", "panic"} {
		if strings.Contains(c.OperatorLog(), trouble) {
			t.Errorf("the operator's log has %q", trouble)
		}
	}
	return release, printed
}

func (s scenario) newRun(c *harness.Cluster, with installer, hooks map[string]bool) *run {
	return &run{Cluster: c, installer: with, observer: newObserver(c, hooks, s.volatile), version: s.charts[0].Version}
}

// comparer returns the record function of the operator's run.
func (s scenario) comparer(wanted []observation) func(*testing.T, string, observation) {
	var before observation
	done := 0
	return func(t *testing.T, step string, got observation) {
		t.Helper()
		want := wanted[done]
		done++
		where := fmt.Sprintf("step %d, %s", done, step)

		if step == stepRemove {
			want = want.withoutClearedHooks()
		}
		if s.ownRevisions {
			want.Revision = got.Revision
		}
		if diff := cmp.Diff(want.state, got.state); diff != "" {
			t.Errorf("%s (-Helm +operator):\n%s", where, diff)
		}

		if step == stepRestart && got.Revision != before.Revision {
			t.Errorf("%s: the revision went from %d to %d", where, before.Revision, got.Revision)
		}
		// Helm would generate these again, which breaks the application. The operator must keep them.
		for key, value := range got.secrets {
			if earlier, existed := before.secrets[key]; existed && earlier != value {
				t.Errorf("%s: %s has changed", where, key)
			}
		}
		before = got
	}
}

const (
	stepRestart = "restart of the operator"
	stepRemove  = "removal"
)

// step does something, and records the result once the cluster is at rest.
func (r *run) step(t *testing.T, name string, do func()) {
	t.Helper()
	do()
	r.observer.awaitRest(t, r.installer.writes(t))
	if name != stepRemove {
		r.installer.catchUp(t)
	}
	r.record(t, name, r.observer.observe(t, r.installer.writes(t), name == stepRemove))
}

// apply installs the chart, or replaces all its values. They are YAML.
func (r *run) apply(t *testing.T, values string) {
	t.Helper()
	r.values = values
	r.step(t, "values "+values, func() { r.installer.apply(t, r.version, r.values) })
}

func (r *run) upgrade(t *testing.T, version string) {
	t.Helper()
	r.version = version
	r.step(t, "upgrade to "+version, func() { r.installer.apply(t, r.version, r.values) })
}

func (r *run) restart(t *testing.T) {
	t.Helper()
	r.step(t, stepRestart, func() { r.installer.restart(t) })
}

func (r *run) remove(t *testing.T) {
	t.Helper()
	r.step(t, stepRemove, func() { r.installer.remove(t) })
}

func (r *run) isOperator() bool {
	_, is := r.installer.(*operator)
	return is
}

// kubectl runs in the release's namespace.
func (r *run) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(r.Kubectl(t, append(args, "--namespace", r.Product.Namespace)...))
}

func (r *run) field(t *testing.T, object, path string) string {
	t.Helper()
	return r.kubectl(t, "get", object, "--output", "jsonpath={"+path+"}")
}

func (r *run) expectField(t *testing.T, object, path, want string) {
	t.Helper()
	if got := r.field(t, object, path); got != want {
		t.Errorf("%s of %s is %q, want %q", path, object, got, want)
	}
}

func (r *run) awaitField(t *testing.T, object, path, want string) {
	t.Helper()
	harness.Eventually(t, path+" of "+object, func() error {
		if got := r.field(t, object, path); got != want {
			return fmt.Errorf("it is %q, want %q", got, want)
		}
		return nil
	})
}

// countWrites counts the requests to change an object, such as deployments/app.
func (r *run) countWrites(t *testing.T, object string) (count int) {
	t.Helper()
	for _, write := range r.installer.writes(t) {
		if write.String() == object {
			count++
		}
	}
	return count
}
