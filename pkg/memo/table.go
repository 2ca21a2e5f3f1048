// Package memo remembers what some work has given, so that it is not done again.
package memo

import "sync"

// Table is for a pure function of some text. It is keyed by the whole text, so a result can never be another text's. It is safe for concurrent use.
type Table[V any] struct {
	// Limit is how many bytes of text it holds. Past that it starts afresh: what repeats is soon back.
	Limit int

	mu      sync.Mutex
	size    int
	results map[string]func() (V, error)
}

// Get calls compute unless it knows the result. All callers share that, and must not change it.
func (t *Table[V]) Get(text []byte, compute func([]byte) (V, error)) (V, error) {
	if len(text) > t.Limit/4 {
		return compute(text)
	}
	return t.entry(text, compute)()
}

func (t *Table[V]) entry(text []byte, compute func([]byte) (V, error)) func() (V, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if result, known := t.results[string(text)]; known {
		return result
	}

	if t.results == nil || t.size+len(text) > t.Limit {
		t.results, t.size = map[string]func() (V, error){}, 0
	}
	key := string(text)
	t.size += len(key)
	t.results[key] = sync.OnceValues(func() (V, error) { return compute([]byte(key)) })
	return t.results[key]
}
