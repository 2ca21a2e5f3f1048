package cli

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/release"
)

func doctorCommand(a *app) *cobra.Command {
	var request release.DoctorRequest
	var signing signFlags
	var output string
	cluster := kubeFlags{timeout: time.Minute}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up before a first release, and say how to correct it",
		Long: `Check the config, the chart repository, the login, each repository's visibility, and the key or identity.
With --kubeconfig, also check that cluster's version, its OLM and your permissions there.
It writes nothing. The exit status is 1 if a check fails, and a warning leaves it at 0.`,
		Example: `  agones-olm doctor
  agones-olm doctor --registry quay.io/ORG --require-public --sign-key cosign.key --kubeconfig ~/.kube/config`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkReportFormat(output); err != nil {
				return err
			}
			cfg, err := config.Load(a.dir, a.configName)
			if err != nil {
				return a.abort(output, err)
			}
			request.Registry = cmp.Or(request.Registry, cfg.Registry)
			if request.Registry == config.NoRegistry {
				return usagef("the config names no registry: give --registry")
			}
			project, err := a.project(request.Registry)
			if err != nil {
				return a.abort(output, err)
			}

			request.Keyless = signing.keyless
			request.SignKey, request.SignErr = signing.try()
			if _, misused := errors.AsType[usageError](request.SignErr); misused {
				return request.SignErr
			}
			if cmd.Flags().Changed("kubeconfig") {
				request.Connect = func() (kube.Cluster, error) { return a.cluster(&cluster) }
			}
			found, err := project.Doctor(cmd.Context(), request)
			return a.printReport(output, found, func(t *summaryText) { t.describeDiagnosis(found) }, err)
		},
	}

	addRegistryFlag(cmd, &request.Registry)
	cmd.Flags().Lookup("registry").Usage = "`HOST/NAMESPACE` to publish to (default: the config's)"
	addRepoFlag(cmd, &request.Repo)
	cmd.Flags().BoolVar(&request.RequirePublic, "require-public", false, "fail for a repository that cannot be pulled without a login")
	addSignKeyFlag(cmd, &signing)
	cmd.Flags().Var(nonEmpty(&cluster.kubeconfig), "kubeconfig", "also check the cluster of this kubeconfig `FILE`")
	addReportFlag(cmd, &output)
	return cmd
}

func (t *summaryText) describeDiagnosis(d *release.Diagnosis) {
	const row = "%-8s %-12s %s"
	for _, check := range d.Checks {
		first, more, _ := strings.Cut(strings.TrimSpace(check.Detail+"\n"+check.Remedy), "\n")
		t.linef(row, check.Verdict, check.Name, first)
		for line := range strings.Lines(more) {
			t.linef(row, "", "", strings.TrimSpace(line))
		}
	}
}
