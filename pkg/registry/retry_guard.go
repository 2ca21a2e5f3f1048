package registry

import (
	"context"
	"net/http"
	"sync"
)

// Guarded returns a context in which no PUT is repeated blindly. Before a Transport sends a PUT to a URL for
// a second time, it calls check with ctx. An error ends the retries, and is returned as it is.
//
// A PUT whose answer was lost may have arrived, and others may have written since. The context remembers the URLs,
// so a repeat by a library above the Transport is checked too. Make one for each write.
func Guarded(ctx context.Context, check func(context.Context) error) context.Context {
	return context.WithValue(ctx, putGuardKey{}, &putGuard{
		check: func() error { return check(ctx) },
	})
}

type putGuardKey struct{}

type putGuard struct {
	check func() error
	// sent is the set of URLs that a PUT went to.
	sent sync.Map
}

// checkGuard asks the request's guard, if it has one and is a repeated PUT.
func checkGuard(request *http.Request) error {
	g, guarded := request.Context().Value(putGuardKey{}).(*putGuard)
	if !guarded || request.Method != http.MethodPut {
		return nil
	}

	_, repeated := g.sent.LoadOrStore(request.URL.String(), true)
	if !repeated {
		return nil
	}
	return g.check()
}
