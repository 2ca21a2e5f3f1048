package bounded_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/bounded"
)

func TestReadStopsAtTheLimit(t *testing.T) {
	const limit = 1 << 20
	data, err := bounded.Read(strings.NewReader(strings.Repeat("a", limit)), limit)
	if err != nil || len(data) != limit {
		t.Errorf("input of just the limit gives %d bytes, %v", len(data), err)
	}
	source := strings.NewReader(strings.Repeat("a", 3*limit))
	_, err = bounded.Read(source, limit)
	if err == nil || source.Len() != 2*limit-1 {
		t.Errorf("got %v, with %d bytes unread", err, source.Len())
	}
}

func TestEndlessFileIsNamed(t *testing.T) {
	_, err := bounded.ReadFile("/dev/zero", bounded.Settings)
	if err == nil || err.Error() != "read /dev/zero: the file is larger than the limit of 4 MiB" {
		t.Errorf("got %v", err)
	}
}
