package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/version"
)

func installCommand(a *app) *cobra.Command {
	var request install.Request
	var kube kubeFlags
	var dryRun, yes bool
	var format string
	var signer verifyFlags
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade the operator and Agones on a cluster",
		Long: `Install the operator, create its resource, and wait until Agones has rolled out.
Run it again to change options or values, or to upgrade with a newer --version, one minor at a time.
What you leave out stays as the earlier install had it. With no change to make, it prints the state of what runs.`,
		Example: `  agones-olm install --registry quay.io/ORG --values values.yaml
  agones-olm install --registry quay.io/ORG --take-over  # adopt an Agones that runs
  agones-olm install --version 1.60.0 --dry-run          # look before an upgrade
  agones-olm install --version 1.60.0                    # upgrade
  agones-olm install --set agones.ping.install=false     # change one value
  agones-olm install --via olm --version 1.60.0 -o yaml  # only print`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNameFlags(cmd, "name", "service-account", "channel"); err != nil {
				return err
			}
			asksCluster := dryRun || request.TakeOver
			misfit := format == "json" && !dryRun || format == "yaml" && asksCluster
			if misfit {
				return usagef("-o json is for --dry-run, and -o yaml asks no cluster, so it takes neither --dry-run nor --take-over")
			}
			if err := a.complete(&request); err != nil {
				return err
			}
			key, err := signer.load()
			if err != nil {
				return err
			}
			if key != nil {
				request.Key = string(key.PEM())
			}

			switch {
			case format == "yaml":
				return a.printObjects(cmd.Context(), request)
			case dryRun:
				return a.previewInstall(cmd.Context(), request, &kube, format == "json")
			}
			return a.runInstall(cmd.Context(), request, &kube, yes)
		},
	}

	addMethodFlags(cmd, &request)
	signer.add(cmd)
	a.addResourceFlags(cmd, &request)
	flags := cmd.Flags()
	flags.BoolVar(&request.ResetOptions, "reset-options", false, "forget the operator options of the earlier install")
	flags.BoolVar(&request.ForgetKey, "forget-key", false, "stop verifying signatures with the key or identity of the earlier install")
	flags.BoolVar(&request.TakeOver, "take-over", false, "adopt the chart that runs without the operator, with its name, version and values")
	flags.BoolVar(&yes, "yes", false, "confirm --take-over without being asked")
	flags.BoolVar(&dryRun, "dry-run", false, "show what would change, try it on the server, and write nothing")
	setFormat := func(given string) error {
		if given != "yaml" && given != "json" {
			return errors.New("the formats are yaml and json")
		}
		format = given
		return nil
	}
	flags.VarP(parsed("string", setFormat), "output", "o", "`format`: yaml prints the objects and asks no cluster; json is for --dry-run")
	addOperatorFlags(cmd, &request)
	kube.add(cmd)
	flags.SortFlags = false // kubectl's many flags would bury ours
	return cmd
}

// addMethodFlags adds the flags that say which version to install, and how.
func addMethodFlags(cmd *cobra.Command, r *install.Request) {
	flags := cmd.Flags()
	addChoiceFlag(cmd, &r.Method, "via", "`METHOD`: olm, olmv1 or manifests (default: the first of them that the cluster has)",
		install.OLM, install.OLMv1, install.Manifests)
	addVersionFlag(cmd, &r.Version, "`VERSION` to install or upgrade to (default: the installed one, or else the channel's newest)")
	flags.StringVar(&r.Channel, "channel", "", "`CHANNEL` to follow, such as stable-v1.60 (default stable)")
	addChoiceFlag(cmd, &r.Approval, "approval", "`MODE` of later upgrades under OLM: Manual or Automatic (default Manual)",
		v1alpha1.ApprovalManual, v1alpha1.ApprovalAutomatic)
	flags.StringVar(&r.ServiceAccount, "service-account", "", "`NAME` of the account that OLM v1 installs with, up to its version 1.10")

	waive := func(text string) error {
		v, err := version.Parse(text)
		r.WaivePreflight = &v
		return err
	}
	flags.Var(parsed("string", waive), "waive-preflight", "turn OLM v1's CRD check off for the hop to this `VERSION`, if every object fits its CRDs")
}

// addResourceFlags adds the flags that describe the operator's resource.
func (a *app) addResourceFlags(cmd *cobra.Command, r *install.Request) {
	addFile := func(name string) error {
		text, err := a.readValues(name)
		if err != nil {
			return err
		}
		return r.Values.AddFile(text)
	}

	flags := cmd.Flags()
	flags.StringVar(&r.Name, "name", "", "`NAME` of the resource, and so of its Helm release (default: the existing one, or agones)")
	flags.VarP(parsed("stringArray", addFile), "values", "f", "`FILE` of chart values, or - for stdin, to be the resource's spec; repeatable")
	flags.Var(parsed("stringArray", r.Values.AddSet), "set", "change values as Helm does, by `PATH=VALUE,...`; repeatable")
}

func (a *app) readValues(name string) ([]byte, error) {
	if name == "-" {
		return bounded.Read(a.stdin, bounded.Settings)
	}
	return bounded.ReadFile(name, bounded.Settings)
}

// checkNameFlags holds each flag that was given to the rule for an object's name.
func checkNameFlags(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		value := flag.Value.String()
		if flag.Changed && len(validation.IsDNS1123Subdomain(value)) > 0 {
			return usagef("--%s: %q must be lower-case letters, digits, '-' and '.'", name, value)
		}
	}
	return nil
}

func (a *app) printObjects(ctx context.Context, request install.Request) error {
	text, err := install.Print(ctx, request)
	if err != nil {
		return asUsage(err)
	}
	_, err = a.stdout.Write(text)
	return err
}

func (a *app) previewInstall(ctx context.Context, request install.Request, kube *kubeFlags, asJSON bool) error {
	cluster, err := a.cluster(kube)
	if err != nil {
		return err
	}
	preview, err := install.DryRun(ctx, cluster, request)
	if err != nil {
		preview = install.Preview{Hops: []install.Hop{}, Refusals: strings.Split(err.Error(), "\n")}
	}

	var printErr error
	if asJSON {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		printErr = encoder.Encode(preview)
	} else {
		_, printErr = io.WriteString(a.stdout, previewText(preview))
	}
	return cmp.Or(asUsage(err), preview.Err(), printErr)
}

func (a *app) runInstall(ctx context.Context, request install.Request, kube *kubeFlags, yes bool) error {
	cluster, err := a.cluster(kube)
	if err != nil {
		return err
	}
	request.Show = func(g install.Glance) { _, _ = io.WriteString(a.stdout, glanceText(g)) } // the last line meets any failure again
	request.Confirm = func(preview install.Preview) error {
		if _, err := io.WriteString(a.stdout, previewText(preview)); err != nil {
			return err
		}
		return a.confirm(ctx, "The operator takes the release over.", "changed", yes)
	}
	result, err := install.Install(ctx, cluster, request)
	if err != nil {
		return asUsage(err)
	}

	if result.IsSuspended {
		_, err = fmt.Fprintf(a.stdout, "The operator of %s/%s is suspended. Resume it with --set operator.suspend=false\n", result.Namespace, result.Name)
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "%s %s is running as %s/%s, installed via %s\n",
		request.Config.API.Kind, result.Version, result.Namespace, result.Name, result.Method)
	return err
}
