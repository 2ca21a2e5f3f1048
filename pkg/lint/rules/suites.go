// Package rules holds every rule of validate. A rule is data: a name, what must hold, a remedy, and a function from a
// subject to findings. Each suite's files carry its name, and NAME_suite.go lists its rules.
package rules

// Suites is the table of every rule, in the order of reports and of the reference.
var Suites = []Suite{
	scorecardSuite,
	bundleSuite,
	operatorFrameworkSuite,
	installableSuite,
	catalogSuite,
	communitySuite,
	operatorHubSuite,
	releaseSuite,
}

// All returns the rules of every suite.
func All() []Rule {
	var all []Rule
	for _, s := range Suites {
		all = append(all, s.Rules...)
	}
	return all
}
