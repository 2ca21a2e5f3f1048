package memo

import (
	"sync"

	"k8s.io/utils/lru"
)

// Recent keeps the results that were asked for last. It is for large values that neighbouring versions share,
// and is safe for concurrent use.
type Recent[K comparable, V any] struct {
	mu    sync.Mutex
	calls *lru.Cache
}

// NewRecent keeps that many results.
func NewRecent[K comparable, V any](count int) *Recent[K, V] {
	return &Recent[K, V]{calls: lru.New(count)}
}

// Get calls compute unless it knows the result. All callers share that, and must not change it.
func (r *Recent[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	r.mu.Lock()
	call, known := r.calls.Get(key)
	if !known {
		call = sync.OnceValues(compute)
		r.calls.Add(key, call)
	}
	r.mu.Unlock()

	return call.(func() (V, error))()
}
