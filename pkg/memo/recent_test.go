package memo_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

func TestRecentForgetsWhatWasAskedForLongestAgo(t *testing.T) {
	recent := memo.NewRecent[string, string](2)
	computed := ""
	for key := range strings.SplitSeq("abacab", "") {
		got, err := recent.Get(key, func() (string, error) {
			computed += key
			return strings.ToUpper(key), nil
		})
		if got != strings.ToUpper(key) || err != nil {
			t.Errorf("%s gives %s, %v", key, got, err)
		}
	}
	if computed != "abcb" {
		t.Errorf("computed %s", computed)
	}
}
