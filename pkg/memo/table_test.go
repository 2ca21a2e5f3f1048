package memo_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

func TestATextIsComputedOnceWhileItFits(t *testing.T) {
	table := memo.Table[string]{Limit: 8}
	var computed []string
	upper := func(text []byte) (string, error) {
		computed = append(computed, string(text))
		return strings.ToUpper(string(text)), nil
	}

	for text := range strings.FieldsSeq("aa bb aa long long cc dd bb ee bb") {
		if got, err := table.Get([]byte(text), upper); got != strings.ToUpper(text) || err != nil {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
	if want := strings.Fields("aa bb long long cc dd ee bb"); !slices.Equal(computed, want) {
		t.Errorf("computed %v, want %v", computed, want)
	}
}
