package registry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestGuardIsAskedBeforeEachRepeatedPut(t *testing.T) {
	for _, c := range []struct {
		name, method string
		// refuseAt is the check that fails; 0 for none.
		refuseAt int
		want     string
	}{
		{"allowed", http.MethodPut, 0, "send check send check send"},
		{"refused at once", http.MethodPut, 1, "send check"},
		{"refused later", http.MethodPut, 2, "send check send check"},
		{"not a PUT", http.MethodPatch, 1, "send send send"},
	} {
		t.Run(c.name, func(t *testing.T) {
			events := make(chan string, 20)
			answers := inTurn(status(http.StatusBadGateway), status(http.StatusBadGateway), status(http.StatusCreated))
			host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				events <- "send"
				answers.ServeHTTP(w, r)
			}))

			// The answer is an error that would be retried if it came from the network.
			answer := io.ErrUnexpectedEOF
			checks := 0
			ctx := registry.Guarded(t.Context(), func(context.Context) error {
				events <- "check"
				checks++
				if checks == c.refuseAt {
					return answer
				}
				return nil
			})

			request, err := http.NewRequestWithContext(ctx, c.method, "http://"+host, strings.NewReader("manifest"))
			fixture.Must(t, err)
			client := http.Client{Transport: registry.RetryTransport{Next: http.DefaultTransport, Wait: noWait}}
			response, err := client.Do(request)
			if err == nil {
				fixture.Must(t, response.Body.Close())
			}

			close(events)
			var got []string
			for event := range events {
				got = append(got, event)
			}
			wantAnswer := strings.HasSuffix(c.want, "check")
			if strings.Join(got, " ") != c.want || errors.Is(err, answer) != wantAnswer {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
