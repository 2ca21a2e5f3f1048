package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// refusePackaged finds a packaged certificate that the values have brought back.
func (r *renderer) refusePackaged(objects []Object) ([]Object, error) {
	for _, o := range objects {
		if o.GetKind() != "Secret" {
			continue
		}
		data := secretData(o.Object)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if text := decode64(data[key]); strings.Contains(text, pemStart) && r.Settings.withoutPackaged(text) != text {
				return nil, fmt.Errorf("%s in the Secret %s would hold a certificate or key that comes with upstream's chart, "+
					"so anyone could use it. Give one of your own", key, o.GetName())
			}
		}
	}
	return objects, nil
}

const (
	pemStart        = "-----BEGIN "
	encodedPEMStart = "LS0tLS1CRUdJTi"
)

// checkServed returns when the first certificate expires that a Secret holds beside its key. It refuses one that cannot work.
// A Secret that no other object names is passed over, so that a part which is turned off stops nothing.
func (r *renderer) checkServed(objects []Object) (expiry time.Time, err error) {
	for _, o := range objects {
		if o.GetKind() != "Secret" {
			continue
		}
		data := secretData(o.Object)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			end, err := checkCertificate(key, data, r.in.Now)
			switch {
			case err == nil && end.IsZero(), !isNamedByAnother(o, objects):
			case err != nil:
				return time.Time{}, fmt.Errorf("%s in the Secret %s %w", key, o.GetName(), err)
			default:
				expiry = earlier(expiry, end)
			}
		}
	}
	return expiry, nil
}

// checkCertificate gives zero unless the key holds a certificate whose private key is in the same Secret.
func checkCertificate(key string, data map[string]string, now time.Time) (end time.Time, err error) {
	pair := KeyPair{Cert: decode64(data[key])}
	if stem, isCertificate := strings.CutSuffix(key, crtSuffix); isCertificate {
		pair.Key = decode64(data[stem+keySuffix])
	}

	// Two texts that are no PEM may be placeholders, which a pod replaces.
	isMeant := strings.Contains(pair.Cert+pair.Key, pemStart) || strings.HasPrefix(pair.Cert, encodedPEMStart)
	if pair.Cert != "" && pair.Key != "" && isMeant && !strings.Contains(pair.Key, "ENCRYPTED") {
		if err := pair.check(); err != nil {
			return time.Time{}, fmt.Errorf("and its key are not a pair in PEM: %w", err)
		}
	} else if !hasKeyAmong(pair.Cert, data) {
		return time.Time{}, nil
	}

	// The rest of a chain may have an expired certificate that clients find a way around.
	end = pair.leaf().NotAfter
	if !now.Before(end) {
		return time.Time{}, fmt.Errorf("is a certificate that expired on %s. Give a new one", end.UTC().Format(time.RFC3339))
	}
	return end, nil
}

func hasKeyAmong(certificate string, data map[string]string) bool {
	if (KeyPair{Cert: certificate}).leaf() == nil {
		return false
	}
	for _, encoded := range data {
		if key := decode64(encoded); hasPrivateKey(key) && (KeyPair{Cert: certificate, Key: key}).check() == nil {
			return true
		}
	}
	return false
}

func isNamedByAnother(secret Object, objects []Object) bool {
	name := secret.GetName()
	isNamed := false
	for _, o := range objects {
		if o.GetKind() != "Secret" && !isNamed {
			o.Texts(func(text string, _ Place) { isNamed = isNamed || text == name })
		}
	}
	return isNamed
}

// isWritten reports whether a template has put a certificate into its output, as it is or in base64.
func isWritten(certificate string, files map[string]string) bool {
	// A line from its end is found however it is indented, and is the certificate's own, being part of the signature.
	lines := strings.Split(strings.TrimSpace(certificate), "\n")
	line := lines[max(0, len(lines)-3)]

	// In base64, it may begin at any of the three bytes of a group.
	forms := []string{line}
	for skipped := range min(3, len(line)) {
		rest := line[skipped:]
		forms = append(forms, encode64(rest[:len(rest)/3*3]))
	}
	for _, text := range files {
		if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) }) {
			return true
		}
	}
	return false
}
