package cli

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/text"
)

var digestArgument = regexp.MustCompile(`^(?:\S+@)?(sha256:[0-9a-f]{64})$`)

func signCommand(a *app) *cobra.Command {
	flags, where := &stageFlags{}, &catalogFlags{}
	cmd := &cobra.Command{
		Use:   "sign DIGEST... --registry HOST/NAMESPACE --sign-key FILE",
		Short: "Sign images that were published without this key",
		Long: `Give published images a signature, an SBOM and provenance. A catalog's digest stands for all that it lists too.
A signature says that an image is yours, so take the digest from the report of the run that published it.`,
		Example: `  agones-olm sign "$(jq -r .catalog.digest release.json)" --registry quay.io/YOUR-ORGANISATION --sign-key cosign.key`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !flags.signKey.given() {
				return usagef("give --sign-key or --sign-keyless")
			}
			var digests []string
			for _, arg := range args {
				match := digestArgument.FindStringSubmatch(strings.TrimSpace(arg))
				if match == nil {
					return usagef("%q is not a digest such as sha256:HEX, with 64 digits. A tag will not do, since it may have been moved", arg)
				}
				digests = append(digests, match[1])
			}
			if where.typed != "" {
				return a.signCatalogs(cmd, flags, where, digests)
			}
			if err := flags.parseForReport(cmd); err != nil {
				return err
			}
			project, err := flags.open(a, cmd)
			if err != nil {
				return a.abort(flags.output, err)
			}

			done, err := project.Sign(cmd.Context(), digests, flags.Target)
			return a.printReport(flags.output, done, func(t *summaryText) { t.describeSigning(done) }, err)
		},
	}

	flags.forWrite(cmd)
	addReportFlag(cmd, &flags.output)
	where.add(cmd, "sign only catalogs, which may be anyone's, for this `IMAGE` and its tag")
	cmd.MarkFlagsOneRequired("registry", "catalog")
	cmd.MarkFlagsMutuallyExclusive("registry", "catalog")
	return cmd
}

func (a *app) signCatalogs(cmd *cobra.Command, flags *stageFlags, where *catalogFlags, digests []string) error {
	if err := cmp.Or(where.parseImage(), flags.parseForCatalog(cmd, where)); err != nil {
		return err
	}
	opened, options, err := flags.openCatalog(a, where)
	if err != nil {
		return a.abort(flags.output, err)
	}
	done, err := opened.Sign(cmd.Context(), digests, options.Target)
	return a.printReport(flags.output, done, func(t *summaryText) { t.describeSigning(done) }, err)
}

// parseForReport is parse for a command that has no findings, and so only two formats.
func (f *stageFlags) parseForReport(cmd *cobra.Command) error {
	if err := checkReportFormat(f.output); err != nil {
		return err
	}
	return f.parse(cmd)
}

func (t *summaryText) describeSigning(s *release.Signing) {
	switch {
	case len(s.Signed)+s.Kept == 0:
	case s.DryRun:
		for _, image := range s.Signed {
			t.linef("Sign:      %s", image)
		}
		t.linef("Key:       %s, which has signed %s already", s.Key, text.Count(s.Kept, "other"))
	default:
		t.linef("Signed:    %s; %d from before", text.Count(len(s.Signed), "image"), s.Kept)
		t.linef("Key:       %s", s.Key)
	}
}
