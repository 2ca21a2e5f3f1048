package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// parsedFlag checks its text as it is given, so that a fault is wrong usage, found before anything is done.
type parsedFlag struct {
	kind string
	set  func(string) error
}

func parsed(kind string, set func(string) error) parsedFlag { return parsedFlag{kind, set} }

func (f parsedFlag) Set(text string) error { return f.set(text) }
func (f parsedFlag) Type() string          { return f.kind }
func (parsedFlag) String() string          { return "" }

func addChoiceFlag[T ~string](cmd *cobra.Command, into *T, name, usage string, choices ...T) {
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	set := func(text string) error {
		if !slices.Contains(names, text) {
			return fmt.Errorf("want one of %q", names)
		}
		*into = T(text)
		return nil
	}

	cmd.Flags().Var(parsed("string", set), name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

func addVersionFlag(cmd *cobra.Command, into **version.Version, usage string) {
	set := func(text string) error {
		v, err := version.Parse(text)
		*into = &v
		return err
	}
	cmd.Flags().Var(parsed("string", set), "version", usage)
}

func addRegistryFlag(cmd *cobra.Command, into *string) {
	set := func(text string) (err error) {
		*into, err = config.ParseRegistry(text)
		return err
	}
	cmd.Flags().Var(parsed("string", set), "registry",
		"`HOST/NAMESPACE` that was released to (default: the project, if it has the version; else the config's registry)")
}

// addSwitchFlag sets a pointer, because --global=false must undo an earlier install's --global, and no flag must not.
func addSwitchFlag(cmd *cobra.Command, into **bool, name, usage string) {
	cmd.Flags().BoolFunc(name, usage, func(text string) error {
		value, err := strconv.ParseBool(text)
		*into = &value
		return err
	})
}

// addOperatorFlags adds what install and "export bundle-yaml" share.
func addOperatorFlags(cmd *cobra.Command, r *install.Request) {
	addRegistryFlag(cmd, &r.Registry)
	addNamespaceFlag(cmd, &r.Namespace)
	addChoiceFlag(cmd, &r.ClusterType, "cluster-type", "`TYPE` of cluster: kubernetes, or openshift to grant SCCs (default: detected, if a cluster is asked)",
		install.Kubernetes, install.OpenShift)

	flags := cmd.Flags()
	o := &r.Options
	flags.Var(parsed("string", o.SetImage), "operator-image", "run this `IMAGE`, which must hold the same version's chart")
	flags.Var(parsed("string", o.SetPullPolicy), "image-pull-policy", "`POLICY` for the operator's image: Always, IfNotPresent or Never")
	flags.Var(parsed("stringArray", o.AddPullSecret), "pull-secret", "`NAME` of a Secret in the namespace for pulling the operator; repeatable")
	flags.Var(parsed("stringArray", o.AddToleration), "toleration", "let the operator run on nodes with the taint `KEY[=VALUE][:EFFECT]`; repeatable")
	flags.Var(parsed("stringArray", o.AddNodeSelector), "node-selector", "run the operator on nodes with the labels `KEY=VALUE,...`")
	flags.Var(parsed("stringArray", o.AddResources), "resources", "the operator's `AMOUNTS`, such as requests.cpu=100m,limits.memory=1Gi")
	flags.Var(parsed("stringArray", o.AddEnv), "env", "set `NAME=VALUE` in the operator's environment; repeatable")
	flags.Var(port(&o.MetricsPort), "metrics-port", "`PORT` of the operator's metrics (default 8443)")
	flags.Var(port(&o.HealthPort), "health-port", "`PORT` of the operator's probes (default 8081)")

	addSwitchFlag(cmd, &o.Global, "global", "watch every namespace; whoever can create the resource anywhere then has the operator's rights")
	addSwitchFlag(cmd, &o.Monitoring, "monitoring", "add a ServiceMonitor and alert rules for the Prometheus Operator")
	addSwitchFlag(cmd, &o.Debug, "debug", "run the operator under Delve, from an --operator-image that has it")
}

func port(into *int32) parsedFlag {
	return parsed("int", func(text string) error {
		number, err := strconv.ParseUint(text, 10, 16)
		if err != nil || number < 1024 {
			return errors.New("want a port from 1024 to 65535, since the operator is not root")
		}
		*into = int32(number)
		return nil
	})
}

// complete gives a request the project's config and bundles.
func (a *app) complete(r *install.Request) error {
	project, err := a.project(r.Registry)
	if err != nil {
		return err
	}

	r.Config = project.Config
	r.Find = project.Available
	r.Verify = project.VerifyAvailable
	r.Say = a.progress.Say
	return nil
}

// asUsage gives exit status 2 to a fault in the flags that package install found.
func asUsage(err error) error {
	if _, misused := errors.AsType[install.UsageError](err); misused {
		return usageError{err}
	}
	return err
}
