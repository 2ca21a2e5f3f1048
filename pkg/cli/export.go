package cli

import (
	"archive/tar"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const exportVersionHelp = "`VERSION` to export, such as 1.60.0 or the rebuild 1.60.0-1 (default: the newest)"

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export KIND",
		Short: "Write files for kubectl, Kustomize, OperatorHub or Terraform",
		// Without these, cobra would answer a misspelt kind with help and exit status 0.
		Args: cobra.ArbitraryArgs, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			var kinds []string
			for _, kind := range cmd.Commands() {
				kinds = append(kinds, kind.Name())
			}
			return usagef("the kind to export must be one of %s", strings.Join(kinds, ", "))
		},
	}
	cmd.AddCommand(bundleYAMLCommand(a), kustomizeSchemaCommand(a), communityCommand(a), endpointCommand(a))
	return cmd
}

func addOutputFlag(cmd *cobra.Command, into *string, usage string) {
	cmd.Flags().VarP(parsed("string", func(name string) error {
		// An empty name is an unset variable in a script.
		if *into = name; name == "" {
			return errors.New("the name is empty")
		} else if name == "-" {
			*into = ""
		}
		return nil
	}), "output", "o", usage)
}

// emit writes text to a file, whole or not at all, or to stdout. It passes on the error of making the text.
func (a *app) emit(name string, text []byte, err error) error {
	if err != nil {
		return err
	}
	if name == "" {
		_, err = a.stdout.Write(text)
		return err
	}
	// A link, a pipe or a device is written to, never replaced.
	if info, statErr := os.Lstat(name); statErr == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, text, 0o644)
	}
	if err = fileset.WriteFile(name, text); err == nil {
		a.progress.Say("Wrote " + name)
	}
	return err
}

func bundleYAMLCommand(a *app) *cobra.Command {
	var request install.Request
	var output string
	cmd := &cobra.Command{
		Use:   "bundle-yaml",
		Short: "One file of plain manifests, for a cluster without OLM",
		Long:  "Write the namespace, the CRDs, the operator's rights and its Deployment as one file. Its header says how to remove them safely.",
		Example: `  agones-olm export bundle-yaml --version 1.60.0 | kubectl apply --server-side -f -
  agones-olm export bundle-yaml --version 1.60.0 --operator-image registry.example.com/rhel/agones:v1.60.0 --pull-secret rhel`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.complete(&request); err != nil {
				return err
			}
			text, err := install.OneFile(cmd.Context(), request)
			return a.emit(output, text, asUsage(err))
		},
	}
	addVersionFlag(cmd, &request.Version, exportVersionHelp)
	addOutputFlag(cmd, &output, "`FILE` to write (default: stdout)")
	addOperatorFlags(cmd, &request)
	return cmd
}

func kustomizeSchemaCommand(a *app) *cobra.Command {
	var wanted *version.Version
	var registry, output string
	cmd := &cobra.Command{
		Use:   "kustomize-schema",
		Short: "An OpenAPI file that makes Kustomize merge the lists in Fleets and GameServers",
		Long:  "Write an OpenAPI file for a kustomization's \"openapi: {path: FILE}\". Patches then merge containers, env, ports and the like, in Agones's kinds and in Kubernetes's.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := a.project(registry)
			if err != nil {
				return err
			}
			text, err := project.KustomizeSchema(cmd.Context(), registry, wanted)
			if err == nil {
				a.progress.Say("Note: where a game server has several ports, name each. They merge by name, and Kustomize drops ports from a list in which one has none.")
			}
			return a.emit(output, text, err)
		},
	}
	addVersionFlag(cmd, &wanted, exportVersionHelp)
	addRegistryFlag(cmd, &registry)
	addOutputFlag(cmd, &output, "`FILE` to write (default: stdout)")
	return cmd
}

func communityCommand(a *app) *cobra.Command {
	var wanted *version.Version
	var registry, output string
	submission := export.Submission{Repository: export.OperatorHub}
	cmd := &cobra.Command{
		Use:   "community",
		Short: "A submission for the OperatorHub or OpenShift community repository",
		Long: `Add one version to operators/PACKAGE in a checkout of a community repository, once it passes the community suite.
It replaces the newest version that is there. Nothing that is there is changed.`,
		Example: "  agones-olm export community --version 1.60.0 --reviewer YOUR-GITHUB-NAME --output ../community-operators",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if file, isFile := a.stdout.(*os.File); output == "" && isFile && term.IsTerminal(int(file.Fd())) {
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
				archive := tar.NewWriter(a.stdout)
				return errors.Join(writeArchive(archive, files), archive.Close())
			}
			a.progress.Say(fmt.Sprintf("Wrote %d files to %s. Commit them with a sign-off (git commit -s), one version to a pull request",
				len(files), filepath.Join(output, "operators", project.Config.Package)))
			return nil
		},
	}
	addVersionFlag(cmd, &wanted, exportVersionHelp)
	addRegistryFlag(cmd, &registry)
	addOutputFlag(cmd, &output, "`FOLDER` that is the repository's root (default: a tar archive on stdout)")
	addChoiceFlag(cmd, &submission.Repository, "repository", "which `REPOSITORY`: operatorhub or openshift (default operatorhub)", export.OperatorHub, export.OpenShift)
	cmd.Flags().StringSliceVar(&submission.Reviewers, "reviewer", nil, "GitHub `USER` who may approve later versions; needed for the first")
	return cmd
}

func writeArchive(archive *tar.Writer, files fileset.Set) error {
	for _, name := range files.Names() {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return err
		}
	}
	return nil
}
