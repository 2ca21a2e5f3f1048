package trial

import (
	"fmt"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
)

func TestCheckFieldsNamesWhatDiffers(t *testing.T) {
	object := map[string]any{"status": map[string]any{"ready": int64(2), "state": "Ready", "ports": []any{int64(80)}}}
	for want, wanted := range map[string]config.Values{
		"<nil>":                          {"status": config.Values{"ready": 2, "ports": []any{80.0}}},
		`status.ready is 2, and not "2"`: {"status": map[string]any{"ready": "2"}},
		"spec.size is null, and not 1\nstatus.state is \"Ready\", and not null": {"spec": config.Values{"size": 1}, "status": config.Values{"state": nil}},
	} {
		if got := fmt.Sprint(checkFields("", object, wanted)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
