package lint

import (
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

const toolName = "agones-olm"

// These are the parts of SARIF 2.1.0 that code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}

	sarifRun struct {
		Properties struct {
			Verdict Verdict `json:"verdict"`
		} `json:"properties"`
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}

	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
		Help        sarifText `json:"help"`
	}

	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}

	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}

	sarifResult struct {
		RuleID       string          `json:"ruleId"`
		Level        string          `json:"level"`
		Message      sarifText       `json:"message"`
		Locations    []sarifLocation `json:"locations"`
		Fingerprints struct {
			Fault string `json:"fault/v1"`
		} `json:"partialFingerprints"`
		Properties struct {
			Impact string `json:"impact"`
		} `json:"properties"`
	}

	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}

	sarifText struct {
		Text string `json:"text"`
	}
)

func writeSARIF(w io.Writer, r shownReport) error {
	run := sarifRun{Results: []sarifResult{}} // never null
	run.Properties.Verdict = r.Verdict
	run.Tool.Driver.Name = toolName
	run.Tool.Driver.Rules = []sarifRule{}
	for _, result := range r.Results {
		about := strings.ReplaceAll(result.About, "`", "")
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{result.Rule, sarifText{about}, sarifText{result.Remedy}})
	}

	invocation := sarifInvocation{Successful: true}
	for _, line := range omissions(r) {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", sarifText{line}})
	}
	run.Invocations = []sarifInvocation{invocation}

	faults := faultsOf(r.Findings)
	for i, fingerprint := range fingerprints(faults) {
		result := sarifResultOf(faults[i])
		result.Fingerprints.Fault = fingerprint
		result.Properties.Impact = faults[i].impact().String()
		run.Results = append(run.Results, result)
	}

	const schema = "https://json.schemastore.org/sarif-2.1.0.json"
	return writeIndented(w, sarifLog{Schema: schema, Version: "2.1.0", Runs: []sarifRun{run}})
}

// sarifLinks keeps a user's text from being read as one of SARIF's links, which are [TEXT](TARGET).
var sarifLinks = strings.NewReplacer("](", `\](`)

func sarifResultOf(each fault) sarifResult {
	f := each[0]
	var location sarifLocation
	location.Physical.Artifact.URI = artifactURI(f.File)
	location.Physical.Region.StartLine = max(f.Line, 1)

	message := sarifLinks.Replace(text.Line(f.Message) + "\nFix: " + text.Line(f.Remedy))
	return sarifResult{RuleID: f.Rule, Level: string(f.Severity), Message: sarifText{message}, Locations: []sarifLocation{location}}
}

// artifactURI keeps a relative path relative, so that code scanning finds the file in the repository.
func artifactURI(file string) string {
	uri := url.URL{Path: path.Clean(file)}
	if path.IsAbs(file) {
		uri.Scheme = "file"
	}
	return uri.String()
}
