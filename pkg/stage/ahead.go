package stage

import "context"

// Ahead starts work whose result is needed later, so that the caller can do something else meanwhile.
// Result waits for it. Stop, which must be called, cancels it and waits until it has ended.
func Ahead[T any](ctx context.Context, work func(context.Context) (T, error)) (result func() (T, error), stop func()) {
	var value T
	var err error
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		value, err = work(ctx)
	}()

	result = func() (T, error) {
		<-ended
		return value, err
	}
	stop = func() {
		cancel()
		<-ended
	}
	return result, stop
}
