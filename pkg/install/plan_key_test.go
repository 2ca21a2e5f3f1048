package install

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestAnUpgradeVerifiesWithTheKeyOfTheEarlierInstall(t *testing.T) {
	cfg, err := config.Load(t.TempDir(), "sample")
	fixture.Must(t, err)
	_, first := fixture.KeyPair(t)
	_, second := fixture.KeyPair(t)
	earlier, _ := readRecord(record{Version: installed, Settings: Settings{Key: first}}.Annotations())
	state := installation{Method: Manifests, Recorded: true, Earlier: earlier, Installed: &installed}

	for name, c := range map[string]struct {
		request    Request
		key, error string
	}{
		"no flag":         {Request{}, first, "--forget-key"},
		"--reset-options": {Request{ResetOptions: true}, first, "--forget-key"},
		"another --key":   {Request{Settings: Settings{Key: second}}, second, "unsigned"},
		"--forget-key":    {Request{ForgetKey: true}, "", "has no version"},
	} {
		verifiedWith := ""
		c.request.Config, c.request.Version = cfg, &newer
		c.request.Find = func(context.Context, string, *version.Version) (*Available, error) { return &Available{}, nil }
		c.request.Verify = func(_ context.Context, _ *Available, key *sign.PublicKey) error {
			verifiedWith = string(key.PEM())
			return errors.New("unsigned")
		}

		r, err := continueFrom(state, c.request)
		fixture.Must(t, err)
		_, err = newPlan(t.Context(), r, nil)
		if verifiedWith != c.key || r.Key != c.key || err == nil || !strings.Contains(err.Error(), c.error) {
			t.Errorf("%s: verified with %q, keeps %q, and gave %v", name, verifiedWith, r.Key, err)
		}
	}
}
