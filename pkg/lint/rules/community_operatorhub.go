package rules

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// testCluster is the version of Kubernetes on which OperatorHub.io installs each submission.
var testCluster = semver.MustParse("1.32.8")

// operatorHubSuite lists the rules of the other community repository.
var operatorHubSuite = Suite{
	Name:     "operatorhub-io",
	About:    "What OperatorHub.io's repository asks of an `operators/PACKAGE` folder.",
	Optional: true,
	Rules: []Rule{{
		Name:   "hub-layout",
		About:  "There is no `fbc` in `ci.yaml` and no `release-config.yaml`, and each folder is named after its version.",
		Remedy: "Remove what is for file-based catalogs, which only OpenShift's repository takes.",
		Check:  Either(On(checkNoCatalogs), On(checkPlainBundle)),
	}, {
		Name:   "hub-settings",
		About:  "`ci.yaml` has `reviewers`, and an `updateGraph` that exists.",
		Remedy: "Correct that key.",
		Check:  On(checkHubSettings),
	}, {
		Name:   "hub-edges",
		About:  "Outside `semver-mode`, each replaced bundle exists, and all but a channel's newest are replaced.",
		Remedy: "Correct spec.replaces, or set updateGraph: semver-mode in ci.yaml.",
		Check:  On(checkHubEdges),
	}, {
		Name:   "hub-bundle",
		About:  "The bundle passes operator-sdk's validators for OperatorHub.",
		Remedy: "Correct that field of the CSV.",
		Check:  On(checkHubBundle),
	}, {
		Name:   "hub-test-cluster",
		About:  "Warns of a `minKubeVersion` above " + testCluster.String() + ", on which the repository tries the install.",
		Remedy: "Say so in the pull request: its install test cannot pass.",
		Check:  On(checkTestCluster),
	}},
}

func checkNoCatalogs(s *Submission) []finding.Finding {
	mapsCatalogs := s.CI != nil && len(s.CI.Value.FBC.Mappings) > 0
	if !mapsCatalogs && !s.UsesFBC() {
		return nil
	}
	return []finding.Finding{s.CI.At("fbc").Errorf("OperatorHub.io takes no file-based catalogs")}
}

func checkPlainBundle(b *load.Bundle) []finding.Finding {
	found := finding.DefaultRemedy("Rename the folder.", checkVersionFolder(b))
	if b.ReleaseConfig != nil {
		found = append(found, b.ReleaseConfig.At("").Errorf("OperatorHub.io takes no %s", load.ReleaseConfigFile))
	}
	return found
}

func checkHubSettings(s *Submission) []finding.Finding {
	if s.UsesFBC() {
		return nil // hub-layout has said so
	}
	return slices.Concat(checkCISchema(s), checkCIUpgradeGraph(s))
}

func checkHubEdges(s *Submission) []finding.Finding {
	if s.UsesFBC() || s.ordersByVersion() {
		return nil
	}
	return slices.Concat(checkReplacesAvailable(s), checkDanglingBundles(s), checkGraphLoop(s))
}

func checkHubBundle(b *SDKBundle) []finding.Finding {
	return slices.Concat(checkForOperatorHub(b), checkForOperatorFramework(b))
}

func checkTestCluster(b *load.Bundle) []finding.Finding {
	minimum, err := semver.ParseTolerant(b.CSV.Spec.MinKubeVersion)
	if err != nil || minimum.LTE(testCluster) {
		return nil
	}
	return []finding.Finding{b.At("spec.minKubeVersion").Warnf("minKubeVersion is %s, and OperatorHub.io tests on Kubernetes %s", minimum, testCluster)}
}
