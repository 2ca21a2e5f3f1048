package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/release"
)

func rebuildCommand(a *app) *cobra.Command {
	var reason string
	rebuild := func(project *release.Project, ctx context.Context, options release.Options) *release.Summary {
		return project.Rebuild(ctx, reason, options)
	}
	ownFlags := func(f *stageFlags, cmd *cobra.Command) {
		addRangeFlag(cmd, &f.versions, "published versions to rebuild, as a `RANGE` such as 1.60.0 or '>=1.50'")
		addReasonFlag(cmd, &reason)
		addRepoFlag(cmd, &f.Repo)
	}

	cmd := a.stageCommand(&cobra.Command{
		Use:   "rebuild --registry HOST/NAMESPACE --versions RANGE --reason TEXT",
		Short: "Publish the next build of each version in a range, and deprecate the one before",
		Long: `Build published versions again with today's tool, config, Go and base image, and publish each as its next rebuild, such as 1.60.0-1.
The build before it is deprecated with the reason, and clusters on it move on. A version that has been rebuilt
for this reason is passed over, so the command can be run again. The project folder is not changed.
Later versions with an older operator or runtime are rebuilt too, so that no upgrade leads back to one.`,
		Example: `  agones-olm rebuild --registry quay.io/YOUR-ORGANISATION --versions '>=1.58' --reason 'Fixes CVE-2026-1234 in the operator.'`,
	}, rebuild, ownFlags, (*stageFlags).forValidate, (*stageFlags).forBuild, (*stageFlags).forTest, (*stageFlags).forPush)

	for _, name := range []string{"registry", "versions", "reason"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

// addRangeFlag refuses an empty range, which is an unset variable in a script and would mean every version.
func addRangeFlag(cmd *cobra.Command, into *string, usage string) {
	set := func(typed string) error {
		if strings.TrimSpace(typed) == "" {
			return errors.New("the range is empty; '*' is every version")
		}
		*into = typed
		return nil
	}
	cmd.Flags().Var(parsed("string", set), "versions", usage)
}

func addReasonFlag(cmd *cobra.Command, into *string) {
	// It is repeated for each build, and ends up in the conditions of Subscriptions.
	const longest = 500

	set := func(typed string) error {
		*into = strings.Join(strings.Fields(strings.ToValidUTF8(typed, "\uFFFD")), " ")
		if *into == "" || len(*into) > longest {
			return fmt.Errorf("a reason has from 1 to %d bytes", longest)
		}
		return nil
	}
	cmd.Flags().Var(parsed("string", set), "reason", "`TEXT` that tells users why")
}
