package main

import (
	"errors"
	"flag"
	"time"
)

type options struct {
	chartDir    string
	period      time.Duration
	concurrency int

	leaderElect               bool
	leaseName, leaseNamespace string

	healthAddress, metricsAddress string
	metricsSecure, metricsRBAC    bool
}

func parseFlags(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("operator", flag.ExitOnError)
	flags.StringVar(&o.chartDir, "chart", ".", "folder of the chart, as agones-olm has adapted it")
	flags.DurationVar(&o.period, "reconcile-period", time.Minute, "longest time between two reconciles of a resource")
	flags.IntVar(&o.concurrency, "max-concurrent-reconciles", 1, "resources to reconcile at once")
	flags.BoolVar(&o.leaderElect, "leader-elect", false, "work only while holding a lease")
	flags.StringVar(&o.leaseName, "leader-election-id", "", "name of the lease")
	flags.StringVar(&o.leaseNamespace, "leader-election-namespace", "", "namespace of the lease (default: the pod's)")
	flags.StringVar(&o.healthAddress, "health-probe-bind-address", ":8081", "address of /healthz and /readyz")
	flags.StringVar(&o.metricsAddress, "metrics-bind-address", ":8080", "address of /metrics, or 0 for none")
	flags.BoolVar(&o.metricsSecure, "metrics-secure", false, "serve the metrics over TLS")
	flags.BoolVar(&o.metricsRBAC, "metrics-require-rbac", false, "serve the metrics only to those who may get /metrics")
	_ = flags.Parse(args) // it exits on an error

	switch {
	case flags.NArg() > 0:
		return o, errors.New("it takes no arguments, only flags")
	case o.period <= 0:
		return o, errors.New("--reconcile-period must be longer than 0")
	case o.metricsRBAC && !o.metricsSecure:
		return o, errors.New("--metrics-require-rbac needs --metrics-secure, or callers would send their tokens in the clear")
	}
	return o, nil
}
