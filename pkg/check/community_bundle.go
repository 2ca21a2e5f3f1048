package check

import (
	"bytes"
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

func checkVersionFolder(b *bundle) []Finding {
	// On its own, a bundle is usually in a folder named bundle, and will be given its place later.
	inPlace := b.submission != nil || b.labels == nil && versionFolder.MatchString(b.folder)
	if version := b.csvFile.text("spec", "version"); inPlace && b.folder != version {
		return []Finding{b.at("spec.version").errorf("the version is %s, but the bundle's folder is %s", version, b.folder)}
	}
	return nil
}

func checkNoNetworkPolicy(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.objects() {
		if gvk := f.object.GroupVersionKind(); gvk.Kind == "NetworkPolicy" && gvk.Group == "networking.k8s.io" {
			found = append(found, f.at("kind").errorf("the community repository refuses a bundle with a NetworkPolicy"))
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

func checkRequiredFields(b *bundle) []Finding {
	var found []Finding
	spec := b.csv.Spec
	require := func(field, want string, holds bool) {
		if !holds {
			found = append(found, b.at("%s", field).errorf("%s must be %s", field, want))
		}
	}
	_, versionErr := semver.Parse(b.csvFile.text("spec", "version"))
	require("spec.displayName", "3 or more characters", len([]rune(spec.DisplayName)) >= 3)
	require("spec.description", "20 or more characters", len([]rune(spec.Description)) >= 20)
	require("spec.provider.name", "3 or more characters", len([]rune(spec.Provider.Name)) >= 3)
	require("spec.version", "a semantic version", versionErr == nil)
	require("spec.icon", "a PNG, JPEG, GIF or SVG image in base64", len(spec.Icon) > 0 && !slices.ContainsFunc(spec.Icon, invalidIcon))
	require("spec.maintainers", "a list of names and email addresses", len(spec.Maintainers) > 0)
	require("spec.links", "a list of names and URLs", len(spec.Links) > 0)
	if len(spec.Keywords) == 0 {
		found = append(found, b.at("spec.keywords").warnf("spec.keywords should list words to search by"))
	}
	for _, a := range listingAnnotations {
		if !a.pattern.MatchString(b.csv.Annotations[a.key]) {
			found = append(found, b.at("metadata.annotations.%s", a.key).warnf("the annotation %s should be %s", a.key, a.want))
		}
	}
	return found
}

func invalidIcon(icon v1alpha1.Icon) bool {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(icon.Data), ""))
	return err != nil || len(data) == 0 || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/svg+xml"}, icon.MediaType)
}

func checkFeatureAnnotations(b *bundle) []Finding {
	var unset []string
	for _, feature := range []string{"disconnected", "fips-compliant", "proxy-aware", "tls-profiles", "token-auth-aws", "token-auth-azure", "token-auth-gcp"} {
		if value := b.csv.Annotations["features.operators.openshift.io/"+feature]; value != "true" && value != "false" {
			unset = append(unset, feature)
		}
	}
	if len(unset) == 0 {
		return nil
	}
	return []Finding{b.at("metadata.annotations").warnf("these features.operators.openshift.io annotations are not set to true or false: %s", strings.Join(unset, ", "))}
}

// checkYAMLStyle names the first line of each file at which each of yamllint's rules fails.
func checkYAMLStyle(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.files() {
		if extension := path.Ext(f.path); extension != ".yaml" && extension != ".yml" {
			continue
		}
		report := func(offset int, rule string) {
			if offset >= 0 {
				found = append(found, f.line(1+bytes.Count(f.data[:offset], []byte("\n"))).warnf("yamllint's rule %s", rule))
			}
		}
		report(bytes.Index(f.data, []byte("\r\n")), "new-lines refuses CRLF")
		report(bytes.Index(f.data, []byte(" \n")), "trailing-spaces refuses a space at the end of a line")
		report(bytes.Index(f.data, []byte("\n\n\n\n")), "empty-lines refuses more than two blank lines")
		switch {
		case !bytes.HasSuffix(f.data, []byte("\n")):
			report(len(f.data)-1, "new-line-at-end-of-file wants one")
		case bytes.HasSuffix(f.data, []byte("\n\n")):
			report(len(f.data)-1, "empty-lines refuses a blank line at the end")
		}
	}
	return found
}
