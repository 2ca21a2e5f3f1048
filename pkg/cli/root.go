// Package cli parses flags and prints. It is the only package that reads the environment.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// app is what the commands share: the global flags and the streams.
type app struct {
	dir, configName string
	stdin           io.Reader
	stdout, stderr  io.Writer
	progress        *progress
}

// usageError is a wrong flag or argument. It gives exit status 2.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported gives exit status 1 for a failure that has been printed already.
var errReported = errors.New("failed")

// Run runs the program, and returns its exit status: 0 done, 1 findings or failure, 2 wrong usage.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: loginFilter{stderr}, progress: newProgress(stderr)}
	a.progress.out = a.stderr

	cmd, err := a.execute(ctx, args)
	a.progress.clear()

	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case misused:
		_, _ = fmt.Fprintf(a.stderr, "Error: %s\nRun \"%s --help\" for usage.\n", text.Block(err.Error()), cmd.CommandPath())
		return 2
	case !errors.Is(err, errReported):
		_, _ = fmt.Fprintf(a.stderr, "Error: %s\n", text.Block(err.Error()))
	}
	return 1
}

// execute also returns the command that args name. Any error before that command starts is a usageError.
func (a *app) execute(ctx context.Context, args []string) (*cobra.Command, error) {
	root := a.root()
	if err := checkLogins(args); err != nil {
		cmd, _, _ := root.Find(args) // the root, for an unknown command
		return cmd, err
	}

	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if !writesManifests(cmd) {
			a.stdout = loginFilter{a.stdout}
		}
		// cobra checks these only after this hook.
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetFlagErrorFunc(flagErrorWithoutLogin)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args

	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		return cmd, usageError{err}
	}
	return cmd, err
}

// writesManifests reports whether the command's stdout is for a cluster or another program, and so must be exact.
func writesManifests(cmd *cobra.Command) bool {
	isExport := cmd.HasParent() && cmd.Parent().Name() == "export"
	return isExport || cmd.Name() == "install"
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "agones-olm",
		Short: "Turn each Agones Helm chart into an operator that OLM can install and upgrade, and publish it",
		Example: `  agones-olm --config sample release                    # the whole release of a small chart, to dist/
  agones-olm release --registry quay.io/ORG # every Agones version
  agones-olm validate ./bundle                          # anyone's bundle or catalog`,
		Version:      toolVersion(),
		SilenceUsage: true, SilenceErrors: true, DisableAutoGenTag: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "project `folder`")
	root.PersistentFlags().StringVar(&a.configName, "config", "agones", "config `NAME|FILE`: config/NAME.yaml in the project, or else the built-in one (agones, sample)")
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + " Commands:"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	addGroup("Release", releaseCommand(a), vendorCommand(a), generateCommand(a), buildCommand(a), pushCommand(a))
	addGroup("Catalog", addCommand(a), promoteCommand(a), statusCommand(a), verifyCommand(a), signCommand(a), rebuildCommand(a), withdrawCommand(a), mirrorCommand(a))
	addGroup("Review", doctorCommand(a), validateCommand(a), testCommand(a), diffCommand(a), graphCommand(a))
	addGroup("Cluster", installCommand(a), rollbackCommand(a), uninstallCommand(a), exportCommand(a))
	root.AddCommand(initCommand(a), versionCommand(a))
	return root
}
