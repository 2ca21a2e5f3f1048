package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestOperandsArePinnedForARegistryThatOthersReach(t *testing.T) {
	for _, c := range []struct {
		settings, flags string
		want            bool
	}{
		{"", "--registry registry.example.com/org", true},
		{"", "--registry registry.example.com/org --pin-operands=false", false},
		{"publish: {pinOperands: false}", "--registry registry.example.com/org", false},
		{"publish: {pinOperands: false}", "--registry registry.example.com/org --pin-operands", true},
		{"", "--registry 127.0.0.1:5000/org", false},
		{"", "--registry localhost:5000", false},
		{"publish: {pinOperands: true}", "--registry localhost:5000", true},
		{"", "", false},
	} {
		a, cmd, flags := &app{dir: t.TempDir(), configName: "sample"}, &cobra.Command{}, &stageFlags{output: "text"}
		fixture.WriteFile(t, a.dir+"/config/sample.yaml", "extends: sample\n"+c.settings)
		flags.forPush(cmd)
		fixture.Must(t, cmd.ParseFlags(strings.Fields(c.flags)))
		fixture.Must(t, flags.parse(cmd))
		_, err := flags.open(a, cmd)
		fixture.Must(t, err)

		if flags.PinOperands != c.want {
			t.Errorf("with %q and %q, pinning is %t", c.settings, c.flags, flags.PinOperands)
		}
	}
}
