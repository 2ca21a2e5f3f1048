package memo_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

func TestOnceWorksOnceForEachKey(t *testing.T) {
	var once memo.Once[int, int]
	var calls atomic.Int32
	var callers sync.WaitGroup
	for i := range 40 {
		key := i % 4
		callers.Go(func() {
			square, err := once.Do(key, func() (int, error) {
				calls.Add(1)
				return key * key, nil
			})
			if square != key*key || err != nil {
				t.Errorf("%d gives %d, %v", key, square, err)
			}
		})
	}
	callers.Wait()

	if calls.Load() != 4 {
		t.Errorf("4 keys took %d calls", calls.Load())
	}
}

func TestAFailedStepIsTriedAgain(t *testing.T) {
	var steps memo.Steps[string]
	failure := errors.New("not now")
	fail := func() error { return failure }

	first := steps.Do("step", fail)
	second := steps.Do("step", func() error { return nil })
	third := steps.Do("step", fail)
	if !errors.Is(first, failure) || second != nil || third != nil {
		t.Errorf("got %v, %v and %v", first, second, third)
	}
}
