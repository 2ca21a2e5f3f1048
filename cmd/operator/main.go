// Command operator runs in the operator's image. It installs the chart beside it for each resource of that chart's kind.
package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/agones-operator/agones-olm/pkg/controller"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/openshift"
	"github.com/agones-operator/agones-olm/pkg/render"
)

func main() {
	options, err := parseFlags(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "operator:", err)
		os.Exit(2)
	}

	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	logger := logr.FromSlogHandler(slog.Default().Handler())
	log.SetLogger(logger)
	klog.SetLogger(logger)

	// A render's garbage sets the peak, and renders are rare, so memory is worth more here than CPU.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
	// The work is one reconcile at a time, and Go would keep memory for each of the node's processors.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	// Nothing serves a heap profile, whose samples would hold two megabytes.
	runtime.MemProfileRate = 0

	if err := run(signals.SetupSignalHandler(), options); err != nil {
		logger.Error(err, "Stopped")
		os.Exit(1)
	}
}

func run(ctx context.Context, options options) error {
	files, err := fileset.ReadDir(options.chartDir)
	if err != nil {
		return err
	}
	chart, err := render.Load(files)
	if err != nil {
		return fmt.Errorf("%s: %w", options.chartDir, err)
	}
	if chart.Settings.Resource.Kind == "" {
		return fmt.Errorf("%s has no %s, so it is no operator's chart", options.chartDir, render.SettingsFile)
	}

	settings, err := readEnvironment(controller.Settings{Chart: chart, Period: options.period, Concurrency: options.concurrency})
	if err != nil {
		return err
	}

	cluster, err := config.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := manager.New(cluster, manager.Options{
		Cache:                  controller.CacheOptions(settings),
		Metrics:                metricsOptions(options),
		HealthProbeBindAddress: options.healthAddress,

		LeaderElection:                options.leaderElect,
		LeaderElectionID:              options.leaseName,
		LeaderElectionNamespace:       options.leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}

	err = errors.Join(
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("ping", healthz.Ping),
		controller.Add(mgr, settings),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// readEnvironment adds the settings that the Deployment, or OLM, gives as variables.
func readEnvironment(settings controller.Settings) (controller.Settings, error) {
	settings.Namespaces = strings.Fields(strings.ReplaceAll(os.Getenv("WATCH_NAMESPACE"), ",", " "))

	if grants := os.Getenv(openshift.GrantsVariable); grants != "" {
		if err := json.Unmarshal([]byte(grants), &settings.Grants); err != nil {
			return settings, fmt.Errorf("%s: %w", openshift.GrantsVariable, err)
		}
	}

	if name := os.Getenv("OPERATOR_CONDITION_NAME"); name != "" {
		namespace, err := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
		if err != nil {
			return settings, err
		}
		settings.OperatorCondition = types.NamespacedName{Namespace: string(namespace), Name: name}
	}
	return settings, nil
}

func metricsOptions(options options) metricsserver.Options {
	onlyHTTP1 := func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }
	server := metricsserver.Options{
		BindAddress:   options.metricsAddress,
		SecureServing: options.metricsSecure,
		TLSOpts:       []func(*tls.Config){onlyHTTP1},
	}
	if options.metricsRBAC {
		server.FilterProvider = requireRBAC
	}
	return server
}
