package release_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/mirror"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

// site is a registry, and what is known to be true of it.
type site struct {
	*world
	*model
	name string
	// own are the builds that were withdrawn here. Those of a mirror's other withdrawals came from its source.
	own map[string]bool
	// restored were put back here, which a source's withdrawal does not overrule.
	restored map[string]bool
}

// command is one run of the tool.
type command struct {
	name string
	at   *site
	run  func(context.Context, *world) error
	// orders are what it may build. done tells the model of its success, and begun of what may hold even without.
	orders      []order
	begun, done func()
}

// story plays random commands against a source, its mirror and a production that it is promoted to.
type story struct {
	t                          *testing.T
	random                     *rand.Rand
	source, mirror, production *site
	marks                      int
}

func TestRandomCommandsKeepEveryPromise(t *testing.T) {
	const steps = 14
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newStory(t, seed)
			s.step(s.alone, s.release("1.0.0", "1.1.0"))
			for i := 0; i < steps && !t.Failed(); i++ {
				s.step(pick(s.random, []func(command) []command{s.alone, s.alone, s.killed, s.overtaken, s.together, s.afterMovedLatest}), s.anyCommand())
			}

			s.step(s.alone, s.release("1.0.0"))
			s.source.verifies()
		})
	}
}

func newStory(t *testing.T, seed uint64) *story {
	newSite := func(name string, w *world) *site {
		w.registry.Play(watchTags(t))
		return &site{world: w, model: newModel(t, w.registry.Backdoor+"/org"), name: name, own: map[string]bool{}, restored: map[string]bool{}}
	}
	w := newWorld(t)
	return &story{
		t: t, random: rand.New(rand.NewPCG(seed, 22)), marks: 1,
		source: newSite("the source", w), mirror: newSite("the mirror", w.beyond()), production: newSite("production", w.beyond()),
	}
}

// step plays a command in some way, which may bring in a second one, and then checks every site.
func (s *story) step(play func(command) []command, c command) {
	var orders []order
	for _, played := range play(c) {
		orders = append(orders, played.orders...)
	}
	s.source.checkInputs(s.source.check(), orders)
	s.mirror.check()
	s.production.check()
}

// start returns the function that runs c on a machine of its own, and the one that then tells the model.
func (s *story) start(ctx context.Context, c command, intercept func(*http.Request)) (run, tell func()) {
	machine := c.at.rival("")
	machine.intercept = intercept
	if c.begun != nil {
		c.begun()
	}

	var err error
	return func() { err = c.run(ctx, machine) }, func() {
		s.t.Logf("%s in %s: %v", c.name, c.at.name, err)
		if err == nil && c.done != nil {
			c.done()
		}
	}
}

func (s *story) alone(c command) []command {
	run, tell := s.start(s.t.Context(), c, nil)
	run()
	tell()
	return []command{c}
}

// anyRequest calls act before one request. Half of the time it counts only the writes of tags, where most can go wrong.
func (s *story) anyRequest(act func()) func(*http.Request) {
	onlyTags, left := s.random.IntN(2) == 0, atomic.Int32{}
	left.Store(1 + s.random.Int32N(90))
	if onlyTags {
		left.Store(1 + s.random.Int32N(6))
	}

	return func(request *http.Request) {
		writesTag := request.Method == http.MethodPut && strings.Contains(request.URL.Path, "/manifests/") && !strings.Contains(request.URL.Path, "sha256")
		counts := writesTag || !onlyTags
		if counts && left.Add(-1) == 0 {
			s.t.Logf("before %s %s:", request.Method, request.URL.Path)
			act()
		}
	}
}

func (s *story) killed(c command) []command {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	run, tell := s.start(ctx, c, s.anyRequest(cancel))
	run()
	tell()
	return []command{c}
}

// overtaken has a rival do all its work between two of c's requests.
func (s *story) overtaken(c command) []command {
	rival := s.rivalOf(c)
	runRival, tellRival := s.start(s.t.Context(), rival, nil)
	runRival = sync.OnceFunc(runRival)
	run, tell := s.start(s.t.Context(), c, s.anyRequest(runRival))
	run()
	runRival()
	tell()
	tellRival()
	return []command{c, rival}
}

func (s *story) together(c command) []command {
	rival := s.rivalOf(c)
	runRival, tellRival := s.start(s.t.Context(), rival, nil)
	run, tell := s.start(s.t.Context(), c, nil)

	var runs sync.WaitGroup
	runs.Go(run)
	runs.Go(runRival)
	runs.Wait()
	tell()
	tellRival()
	return []command{c, rival}
}

// afterMovedLatest points the source's "latest" at any of its catalogs. A release follows, since c may write elsewhere.
func (s *story) afterMovedLatest(c command) []command {
	catalogs := slices.DeleteFunc(slices.Sorted(maps.Keys(s.source.model.tags)), func(tag string) bool { return !strings.Contains(tag, "-catalog:v") })
	earlier := pick(s.random, catalogs)
	s.t.Logf("latest is moved to %s", earlier)
	fixture.Must(s.t, crane.Tag(s.source.ref(earlier), "latest"))
	return append(s.alone(c), s.alone(s.release("1.0.0"))...)
}

// rivalOf writes to the same site. It is never the opposite of c, since either may then come last.
func (s *story) rivalOf(c command) command {
	withdraw := func() command { return s.withdraw(c.at) }
	if c.at != s.source {
		return pick(s.random, []func() command{withdraw, func() command { return s.copyTo(c.at) }})()
	}
	return pick(s.random, []func() command{s.nextRelease, s.rebuild, withdraw})()
}

func (s *story) anyCommand() command {
	far := pick(s.random, []*site{s.mirror, s.production})
	copyTo := func() command { return s.copyTo(far) }
	withdraw := func() command { return s.withdraw(pick(s.random, []*site{s.source, s.source, far})) }
	undo := func() command { return s.undo(pick(s.random, []*site{s.source, s.source, far})) }
	return pick(s.random, []func() command{s.nextRelease, s.rebuild, withdraw, withdraw, undo, copyTo, copyTo})()
}

// anyInputs keeps those of the last run half of the time, so that leftovers are adopted too.
func (s *story) anyInputs() int {
	s.marks += s.random.IntN(2)
	return s.marks
}

func (s *story) nextRelease() command {
	for _, chart := range []string{"1.1.1", "1.2.0"} {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(s.source.logged)), func(build string) bool { return chartOf(build) == chart }) {
			return s.release(chart)
		}
	}
	return s.release("1.1.0", "1.2.0")
}

func (s *story) release(charts ...string) command {
	mark := s.anyInputs()
	c := command{name: fmt.Sprint("release ", charts, " from ", mark), at: s.source, run: func(ctx context.Context, w *world) error {
		w.extra = withInputs(mark)
		return errorOf(w.try(ctx, strings.Join(charts, " || ")))
	}}
	for _, chart := range charts {
		c.orders = append(c.orders, order{chart, mark})
	}
	return c
}

func (s *story) rebuild() command {
	chart, mark := chartOf(pick(s.random, slices.Sorted(maps.Keys(s.source.logged)))), s.anyInputs()
	return command{
		name: fmt.Sprint("rebuild ", chart, " from ", mark), at: s.source, orders: []order{{chart, mark}},
		run: func(ctx context.Context, w *world) error {
			w.extra = withInputs(mark)
			return errorOf(w.tryRebuild(ctx, chart, "A CVE."))
		},
		done: func() {
			builds := fixture.Matching(slices.Collect(maps.Keys(fixture.Tags(s.t, s.source.namespace, "sample-operator"))), ":v"+chart+"-")
			holdsIt := func(tag string) bool {
				return inputsOf(s.t, s.source.namespace, strings.TrimPrefix(tag, "sample-operator:v")) == mark
			}
			equal(s.t, "a rebuild holds the inputs", slices.ContainsFunc(builds, holdsIt), true)
		},
	}
}

func withdrawing(build string, undo bool) func(context.Context, *world) error {
	return func(ctx context.Context, w *world) error {
		v, err := version.Parse(build)
		if err == nil {
			request := catalog.WithdrawRequest{Builds: []version.Version{v}, Reason: "Faulty.", Undo: undo}
			_, err = w.project().Withdraw(ctx, request, w.options.RuleOptions, w.options.Target)
		}
		return err
	}
}

func (s *story) withdraw(at *site) command {
	offered := at.offered()
	if len(offered) == 0 {
		return s.copyTo(at)
	}

	build := pick(s.random, offered)
	return command{name: "withdraw " + build, at: at, run: withdrawing(build, false), done: func() {
		// A rival may bring the source's withdrawal first. Then this one has nothing to do, and ends with the source's undo.
		at.own[build] = at == s.source || !s.source.restoredOrGone(build)
		at.withdrawn[build] = true
	}}
}

// restoredOrGone reports whether the site may have withdrawn a build at some time.
func (at *site) restoredOrGone(build string) bool {
	return at.restored[build] || !slices.Contains(at.offered(), build)
}

func (s *story) undo(at *site) command {
	if len(at.withdrawn) == 0 {
		return s.withdraw(at)
	}

	build := pick(s.random, slices.Sorted(maps.Keys(at.withdrawn)))
	return command{name: "undo " + build, at: at, run: withdrawing(build, true), begun: func() {
		at.restored[build] = true
		delete(at.own, build)
		delete(at.withdrawn, build)
	}}
}

func (s *story) copyTo(far *site) command {
	return command{
		name: "mirror", at: far,
		run: func(ctx context.Context, w *world) error {
			_, err := w.tryMirror(ctx, s.source.place(), far.place(), mirror.Request{Rewrite: far == s.production})
			return err
		},
		begun: func() {
			maps.DeleteFunc(far.withdrawn, func(build string, _ bool) bool { return !far.own[build] && !s.source.withdrawn[build] })
		},
		done: func() {
			for build := range s.source.withdrawn {
				if !far.restored[build] {
					far.withdrawn[build] = true
				}
			}
		},
	}
}
