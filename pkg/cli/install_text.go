package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/text"
)

// previewText has the diffs first, so that the summary is what stays on the screen.
func previewText(p install.Preview) string {
	var diffs, summary strings.Builder
	if p.Spec != nil {
		spec, _ := yaml.Marshal(map[string]any{"spec": withoutKeys(p.Spec)}) // it was read from JSON
		fmt.Fprintf(&summary, "The resource gets this %s", spec)
	}

	for _, hop := range p.Hops {
		actions := map[string]int{}
		if len(hop.Changes) > 0 {
			fmt.Fprintf(&diffs, "# With the operator %s\n", hop.Version)
		}
		for _, change := range hop.Changes {
			actions[change.Action]++
			diffs.WriteString(change.Diff + "\n")
		}

		fmt.Fprintf(&summary, "%s: %d to create, %d to update, %d to delete\n", hop.Version, actions["create"], actions["update"], actions["delete"])
		fmt.Fprintf(&summary, "  Restarts:     %s\n  Certificates: %s\n  Hooks:        %s\n", orNone(hop.Restarts), orNone(hop.Certificates), orNone(hop.Hooks))
		for _, warning := range hop.Warnings {
			fmt.Fprintf(&summary, "  Note:         %s\n", text.Line(warning))
		}
	}
	return text.Block(diffs.String() + summary.String())
}

// withoutKeys copies values, with each private key hidden.
func withoutKeys(values map[string]any) map[string]any {
	shown := map[string]any{}
	for key, value := range values {
		shown[key] = value
		if children, isMap := value.(map[string]any); isMap {
			shown[key] = withoutKeys(children)
		} else if strings.Contains(fmt.Sprint(value), "PRIVATE KEY") {
			shown[key] = "(hidden)"
		}
	}
	return shown
}

func orNone(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

func glanceText(g install.Glance) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(label, format string, args ...any) {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", label+":", text.Line(fmt.Sprintf(format, args...))) // it writes to memory
	}

	row("Version", "%s, under the operator %s", cmp.Or(g.Version, "none yet"), g.Build)
	if g.Ready.Status == "True" {
		row("Ready", "yes")
	} else {
		row("Ready", "no: %s", cmp.Or(g.Ready.Message, "the operator has not said"))
	}
	for _, notice := range g.Notices {
		row(notice.Type, "%s", notice.Message)
	}
	for _, w := range g.Workloads {
		row("Workload", "%s has %d of %d pods ready", w.Name, w.Ready, w.Wanted)
	}
	for _, c := range g.Certificates {
		row("Certificate", "%s expires on %s", c.Secret, c.Expires.UTC().Format(time.DateOnly))
	}
	row("Drift", "%s", orNone(g.Drift))
	if g.Next != nil {
		row("Next", "%s; look first with \"agones-olm install --version %[1]s --dry-run\"", g.Next)
	} else {
		row("Next", "none; this is the channel's newest version")
	}

	_ = table.Flush() // it writes to memory
	return out.String()
}
