package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const exportVersionHelp = "`VERSION` to export, such as 1.60.0 or the rebuild 1.60.0-1 (default: the newest)"

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export KIND",
		Short: "Write files for kubectl, Kustomize, OperatorHub or Terraform",
		// Without these, cobra would answer a misspelt kind with help and exit status 0.
		Args:               cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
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
	set := func(name string) error {
		switch name {
		case "": // an unset variable in a script
			return errors.New("the name is empty")
		case "-":
			*into = ""
		default:
			*into = name
		}
		return nil
	}
	cmd.Flags().VarP(parsed("string", set), "output", "o", usage)
}

// emit writes text to a file, whole or not at all, or to stdout.
func (a *app) emit(name string, text []byte) error {
	if name == "" {
		_, err := a.stdout.Write(text)
		return err
	}
	// A link, a pipe or a device is written to, never replaced.
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, text, 0o644)
	}

	if err := fileset.WriteFile(name, text); err != nil {
		return err
	}
	a.progress.Say("Wrote " + name)
	return nil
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
			if err != nil {
				return asUsage(err)
			}
			return a.emit(output, text)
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
		Long:  "Write an OpenAPI file for a kustomization's \"openapi: {path: FILE}\". Patches then merge containers, env, volumes and the like, in Agones's kinds and in Kubernetes's.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := a.project(registry)
			if err != nil {
				return err
			}
			text, err := project.KustomizeSchema(cmd.Context(), registry, wanted)
			if err != nil {
				return err
			}
			return a.emit(output, text)
		},
	}
	addVersionFlag(cmd, &wanted, exportVersionHelp)
	addRegistryFlag(cmd, &registry)
	addOutputFlag(cmd, &output, "`FILE` to write (default: stdout)")
	return cmd
}
