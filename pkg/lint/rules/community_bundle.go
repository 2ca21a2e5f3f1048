package rules

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/api/pkg/validation"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

func checkForOperatorHub(b *SDKBundle) []finding.Finding {
	return slices.Concat(
		checkOperatorHub(b),
		checkCapabilities(b),
		checkCategories(b),
	)
}

func checkForOperatorFramework(b *SDKBundle) []finding.Finding {
	newest := openEnded
	if offered, err := parseOpenShiftRange(b.Annotations[openShiftKey]); err == nil {
		newest = offered.to
	}
	onNewest := map[string]string{"k8s-version": newest.Kubernetes().String()}

	return slices.Concat(
		checkFormat(b.Bundle),
		checkBundleObjects(b.Bundle),
		b.CSVFindings(),
		checkBundleCRDs(b.Bundle),
		b.ContentFindings(),
		checkGoodPractices(b),
		b.Ask(validation.AlphaDeprecatedAPIsValidator, onNewest),
	)
}

func checkNoNetworkPolicy(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Objects() {
		if gvk := f.Object.GroupVersionKind(); gvk.Kind == "NetworkPolicy" && gvk.Group == "networking.k8s.io" {
			found = append(found, f.At("kind").Errorf("the community repository refuses a bundle with a NetworkPolicy"))
		}
	}
	return found
}

var listingAnnotations = []struct {
	key, want string
	pattern   *regexp.Regexp
}{
	{"capabilities", "a capability level", regexp.MustCompile(`.`)},
	{"categories", "a list of categories", regexp.MustCompile(`.`)},
	{"containerImage", "the operator's image, with a tag or digest", regexp.MustCompile(`/[^/:]+:.`)},
	{"createdAt", "a date", regexp.MustCompile(`\d{4}`)},
	{"repository", "the URL of the source", regexp.MustCompile(`^https?://.`)},
	{"support", "3 or more characters", regexp.MustCompile(`(?s).{3}`)},
	{"description", "10 or more characters", regexp.MustCompile(`(?s).{10}`)},
}

func checkRequiredFields(b *load.Bundle) []finding.Finding {
	spec := b.CSV.Spec
	_, versionErr := semver.Parse(b.CSVFile.Text("spec", "version"))
	hasIcon := len(spec.Icon) > 0 && !slices.ContainsFunc(spec.Icon, isInvalidIcon)

	required := []struct {
		field, want string
		holds       bool
	}{
		{"spec.displayName", "3 or more characters", utf8.RuneCountInString(spec.DisplayName) >= 3},
		{"spec.description", "20 or more characters", utf8.RuneCountInString(spec.Description) >= 20},
		{"spec.provider.name", "3 or more characters", utf8.RuneCountInString(spec.Provider.Name) >= 3},
		{"spec.version", "a semantic version", versionErr == nil},
		{"spec.icon", "a PNG, JPEG, GIF or SVG image in base64", hasIcon},
		{"spec.maintainers", "a list of names and email addresses", len(spec.Maintainers) > 0},
		{"spec.links", "a list of names and URLs", len(spec.Links) > 0},
	}

	var found []finding.Finding
	for _, r := range required {
		if !r.holds {
			found = append(found, b.At("%s", r.field).Errorf("%s must be %s", r.field, r.want))
		}
	}

	if len(spec.Keywords) == 0 {
		found = append(found, b.At("spec.keywords").Warnf("spec.keywords should list words to search by"))
	}
	for _, a := range listingAnnotations {
		if !a.pattern.MatchString(b.CSV.Annotations[a.key]) {
			found = append(found, b.At("metadata.annotations.%s", a.key).Warnf("the annotation %s should be %s", a.key, a.want))
		}
	}
	return found
}

var iconTypes = []string{"image/png", "image/jpeg", "image/gif", "image/svg+xml"}

func isInvalidIcon(icon v1alpha1.Icon) bool {
	unfolded := strings.Join(strings.Fields(icon.Data), "")
	data, err := base64.StdEncoding.DecodeString(unfolded)
	return err != nil || len(data) == 0 || !slices.Contains(iconTypes, icon.MediaType)
}

var features = []string{
	"disconnected", "fips-compliant", "proxy-aware", "tls-profiles", "token-auth-aws", "token-auth-azure", "token-auth-gcp",
}

func checkFeatureAnnotations(b *load.Bundle) []finding.Finding {
	var unset []string
	for _, feature := range features {
		value := b.CSV.Annotations["features.operators.openshift.io/"+feature]
		if value != "true" && value != "false" {
			unset = append(unset, feature)
		}
	}
	if len(unset) == 0 {
		return nil
	}

	const message = "these features.operators.openshift.io annotations are not set to true or false: %s"
	return []finding.Finding{b.At("metadata.annotations").Warnf(message, strings.Join(unset, ", "))}
}
