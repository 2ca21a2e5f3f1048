package cli

import (
	"archive/tar"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func communityCommand(a *app) *cobra.Command {
	var wanted *version.Version
	var registry, output string
	submission := export.Submission{Repository: export.OperatorHub}
	cmd := &cobra.Command{
		Use:   "community",
		Short: "A submission for the OperatorHub or OpenShift community repository",
		Long: `Add one version to operators/PACKAGE in a checkout of a community repository, once it passes that repository's checks.
It replaces the newest version that is there. Nothing that is there is changed.`,
		Example: "  agones-olm export community --version 1.60.0 --reviewer YOUR-GITHUB-NAME --output ../community-operators",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, isFile := a.stdout.(*os.File)
			toTerminal := isFile && term.IsTerminal(int(file.Fd()))
			if output == "" && toTerminal {
				return usagef("give --output FOLDER, or send the tar archive to a pipe")
			}

			project, err := a.project(registry)
			if err != nil {
				return err
			}
			files, err := project.Community(cmd.Context(), registry, wanted, submission, output)
			if err != nil {
				return err
			}

			if output == "" {
				return writeArchive(a.stdout, files)
			}
			a.progress.Say(fmt.Sprintf("Wrote %d files to %s. Commit them with a sign-off (git commit -s), one version to a pull request",
				len(files), filepath.Join(output, "operators", project.Config.Package)))
			return nil
		},
	}
	addVersionFlag(cmd, &wanted, exportVersionHelp)
	addRegistryFlag(cmd, &registry)
	addOutputFlag(cmd, &output, "`FOLDER` that is the repository's root (default: a tar archive on stdout)")
	addChoiceFlag(cmd, &submission.Repository, "repository", "which `REPOSITORY`: operatorhub or openshift (default operatorhub)",
		export.OperatorHub, export.OpenShift)
	cmd.Flags().StringSliceVar(&submission.Reviewers, "reviewer", nil, "GitHub `USER` who may approve later versions; needed for the first")
	return cmd
}

func writeArchive(out io.Writer, files fileset.Set) error {
	archive := tar.NewWriter(out)
	for _, name := range files.Names() {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}
