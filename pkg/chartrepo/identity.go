package chartrepo

import (
	"fmt"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// versionClaim is a place where a chart says which version it is.
type versionClaim struct{ label, file, path string }

// checkIdentity refuses a chart that would run another version's images than it claims.
func checkIdentity(files fileset.Set, v version.Version, chart config.Chart) error {
	name, err := valueAt(files, "Chart.yaml", "name")
	if err != nil {
		return err
	}
	if name != chart.Name {
		return fmt.Errorf("the archive holds the chart %q, not %s", name, chart.Name)
	}

	// Most charts are numbered apart from their application. A tag that follows the chart's version says otherwise.
	claims := []versionClaim{{"version", "Chart.yaml", "version"}}
	if chart.TagValue != "" {
		claims = append(claims, versionClaim{"appVersion", "Chart.yaml", "appVersion"}, versionClaim{"image tag", "values.yaml", chart.TagValue})
	}

	var wrong []string
	for _, claim := range claims {
		claimed, err := valueAt(files, claim.file, claim.path)
		if err != nil {
			return err
		}
		if parsed, err := parseVersion(claimed); err != nil || parsed != v {
			wrong = append(wrong, fmt.Sprintf("its %s is %q", claim.label, claimed))
		}
	}
	if len(wrong) > 0 {
		return fmt.Errorf("the chart disagrees with its version: %s", strings.Join(wrong, " and "))
	}
	return nil
}

// valueAt gives nothing for a dotted path that the file lacks.
func valueAt(files fileset.Set, file, path string) (string, error) {
	root, err := yamldoc.ParseOne(files[file])
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	node := yamldoc.Get(root, strings.Split(path, ".")...)
	if node == nil {
		return "", nil
	}
	return node.Value, nil
}
