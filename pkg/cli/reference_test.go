package cli_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const referenceHead = `# Commands

Generated from the program's own help by ` + "`make golden`" + `; each flag is described once.
Exit status: 0 done, 1 findings or failure, 2 wrong usage. Results go to stdout, and progress to stderr.
`

func TestCommandReferenceIsCurrent(t *testing.T) {
	kubectl := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	clientcmd.BindOverrideFlags(&clientcmd.ConfigOverrides{}, kubectl, clientcmd.RecommendedConfigOverrideFlags(""))

	r := reference{t: t, kubectl: kubectl, described: map[string]bool{}}
	r.page.WriteString(referenceHead)
	r.describe()
	fixture.Golden(t, "../../docs/commands.md", r.page.String())
}

// reference turns the help of every command into one page.
type reference struct {
	t       *testing.T
	page    strings.Builder
	kubectl *pflag.FlagSet
	// described holds the flags that the page has so far, each with its description.
	described map[string]bool
}

func (r *reference) describe(path ...string) {
	help := execute(r.t, slices.Concat(path, []string{"--help"})...).stdout
	about, sections, _ := strings.Cut(help, "\nUsage:\n")
	usage, _, _ := strings.Cut(sections, "\n")
	usage = strings.TrimSuffix(strings.TrimSpace(usage), " [flags]")

	var blocks, subcommands []string
	for section := range strings.SplitSeq(sections, "\n\n") {
		title, body, _ := strings.Cut(section, ":\n")
		switch {
		case title == "Examples":
			blocks = append(blocks, body)
		case title == "Flags":
			blocks = append(blocks, r.flags(body))
		case strings.HasSuffix(title, "Commands"):
			for line := range strings.Lines(body) {
				subcommands = append(subcommands, strings.Fields(line)[0])
			}
		}
	}

	fmt.Fprintf(&r.page, "\n## %s\n\n%s\n", usage, strings.TrimSpace(about))
	if block := strings.Trim(strings.Join(blocks, "\n\n"), "\n"); block != "" {
		fmt.Fprintf(&r.page, "\n```text\n%s\n```\n", block)
	}
	for _, name := range subcommands {
		if name != "help" && name != "completion" {
			r.describe(slices.Concat(path, []string{name})...)
		}
	}
}

var flagLine = regexp.MustCompile(`--(\S+)(?: \S+)? {2,}(.*)`)

func (r *reference) flags(lines string) string {
	var out, repeated, borrowed []string
	for line := range strings.Lines(lines) {
		parts := flagLine.FindStringSubmatch(line)
		name, description := parts[1], parts[2]
		original := r.kubectl.Lookup(name)

		switch {
		case name == "help":
		case r.described[name+description]:
			repeated = append(repeated, "--"+name)
		case original != nil && strings.HasPrefix(description, original.Usage):
			borrowed = append(borrowed, "--"+name)
		default:
			out = append(out, strings.TrimSuffix(line, "\n"))
		}
		r.described[name+description] = true
	}

	if len(borrowed) > 0 {
		out = append(out, "  As in kubectl: "+strings.Join(borrowed, ", "))
	}
	if len(repeated) > 0 {
		out = append(out, "  As above: "+strings.Join(repeated, ", "))
	}
	return strings.Join(out, "\n")
}
