package text

import (
	"strings"
	"testing"
)

func TestCountAgreesWithItsNumber(t *testing.T) {
	for n, want := range []string{"0 rules", "1 rule", "2 rules"} {
		if got := Count(n, "rule"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDistanceIgnoresCaseAndTheTailOfAbsurdWords(t *testing.T) {
	long := strings.Repeat("a", 200)
	for _, c := range []struct {
		a, b string
		want int
	}{{"Channels", "channels", 0}, {"chanels", "channels", 1}, {long + "b", long + "c", 0}} {
		if got := Distance(c.a, c.b); got != c.want {
			t.Errorf("%q to %q: got %d, want %d", c.a, c.b, got, c.want)
		}
	}
}
