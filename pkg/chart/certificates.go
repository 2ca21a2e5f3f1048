package chart

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
)

// certificateCall follows the variable that takes the result.
const certificateCall = `(\s*:?=\s*)(genCA|genSignedCert|genSelfSignedCert)\b(.*?)(\s+-\}\}|\s*\}\})`

// revisionStamp leaves a "$" before it to the caller, since a pattern is found far sooner if it starts with fixed text.
var revisionStamp = regexp.MustCompile(`\.Release\.Revision\b`)

// keepCertificates routes each certificate call that the config names through the kept Secret, and stamps
// pods with a checksum of certificates in place of the revision. Other calls are left for keepGenerated.
func (a *adaptation) keepCertificates() error {
	certificates := slices.DeleteFunc(slices.Clone(a.cfg.Adapt.Certificates), func(c config.Certificate) bool {
		return !c.Versions.Spans(a.version)
	})
	for _, c := range certificates {
		file := templatesDir + c.Template
		calls := 0
		pattern := regexp.MustCompile(regexp.QuoteMeta("$"+c.Variable) + certificateCall)
		rewritten := pattern.ReplaceAllFunc(a.files[file], func(call []byte) []byte {
			parts := pattern.FindStringSubmatch(string(call))
			assign, function, arguments, end := parts[1], parts[2], parts[3], parts[4]
			calls++
			return fmt.Appendf(nil, `$%s%slist $ %q %q%s | include "olm.certificate" | fromJson%s`, c.Variable, assign, c.Name, function, arguments, end)
		})
		if calls != 1 {
			return fmt.Errorf("%s: adapt.certificates no longer applies: %d calls make $%s, where %s needs one", file, calls, c.Variable, c.Name)
		}
		a.files[file] = rewritten
		if !slices.Contains(a.settings.CertificateTemplates, c.Template) {
			a.settings.CertificateTemplates = append(a.settings.CertificateTemplates, c.Template)
		}
	}
	for _, file := range a.templates() {
		isStamped := strings.HasPrefix(file, templatesDir) && !a.isGenerating(file) && !charttree.IsNotes(file)
		if isStamped && bytes.Contains(a.files[file], []byte(".Release.Revision")) {
			names := restartedBy(certificates, strings.TrimPrefix(file, templatesDir))
			stamp := fmt.Appendf(nil, `(include "olm.checksum" (list $ %s))`, strings.Join(names, " "))
			text := bytes.ReplaceAll(a.files[file], []byte("$.Release.Revision"), []byte(".Release.Revision"))
			a.files[file] = revisionStamp.ReplaceAllLiteral(text, stamp)
		}
	}
	return nil
}

// restartedBy returns the quoted names of the certificates for which a template's pods roll.
func restartedBy(certificates []config.Certificate, template string) []string {
	var all, named []string
	for _, c := range certificates {
		all = append(all, strconv.Quote(c.Name))
		if slices.Contains(c.Restarts, template) {
			named = append(named, strconv.Quote(c.Name))
		}
	}
	if named == nil {
		return all
	}
	return named
}
