package stage_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/stage"
)

func TestAheadWorksWhileTheCallerGoesOn(t *testing.T) {
	input := make(chan int)
	result, stop := stage.Ahead(t.Context(), func(context.Context) (int, error) { return 2 * <-input, io.EOF })
	defer stop()

	input <- 21
	if got, err := result(); got != 42 || !errors.Is(err, io.EOF) {
		t.Errorf("got %d and %v, want the work's 42 and EOF", got, err)
	}
}

func TestStopCancelsTheWorkAndWaitsForIt(t *testing.T) {
	ended := false
	_, stop := stage.Ahead(t.Context(), func(ctx context.Context) (int, error) {
		<-ctx.Done()
		ended = true
		return 0, ctx.Err()
	})

	stop()
	if !ended {
		t.Error("stop returned before the work had ended")
	}
}
