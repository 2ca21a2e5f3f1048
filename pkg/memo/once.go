package memo

import "sync"

// Once does the work for each key once, however many goroutines ask. Its zero value is ready to use.
type Once[K comparable, V any] struct{ calls sync.Map }

// Do returns what work gave for the key. Those who were waiting share a failure, and the next caller tries again.
func (o *Once[K, V]) Do(key K, work func() (V, error)) (V, error) {
	call, _ := o.calls.LoadOrStore(key, sync.OnceValues(func() (V, error) {
		value, err := work()
		if err != nil {
			o.calls.Delete(key)
		}
		return value, err
	}))
	return call.(func() (V, error))()
}

// Steps is Once for work that gives no value.
type Steps[K comparable] struct{ once Once[K, struct{}] }

// Do runs the step unless it has succeeded before.
func (s *Steps[K]) Do(key K, step func() error) error {
	_, err := s.once.Do(key, func() (struct{}, error) { return struct{}{}, step() })
	return err
}
