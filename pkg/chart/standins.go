package chart

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/agones-operator/agones-olm/pkg/internal/controller/ordered"
)

// standIns take the place of the generators in a render. Real keys would take longer than everything else together,
// and real chance could reach a bundle. Each call gives another result, as with the real ones.
type standIns struct{ calls int }

type keyPair struct{ Cert, Key string }

func (s *standIns) funcs() template.FuncMap {
	return template.FuncMap{
		"genCA": s.issue, "genSignedCert": s.issue, "genSelfSignedCert": s.issue,
		"genCAWithKey": s.issue, "genSignedCertWithKey": s.issue, "genSelfSignedCertWithKey": s.issue,
		"buildCustomCert": revive,

		"randAlpha": s.letters, "randAlphaNum": s.letters, "randAscii": s.letters, "randBytes": s.letters,
		"randNumeric": s.digits, "randInt": s.between, "now": s.now,
		"uuidv4": s.text, "genPrivateKey": s.text, "bcrypt": s.text, "htpasswd": s.text, "encryptAES": s.text,
		"shuffle": func(text string) string { return text },

		"keys": ordered.Keys, "values": ordered.Values,
	}
}

func (s *standIns) next() int {
	s.calls++
	return s.calls
}

func (s *standIns) issue(...any) keyPair {
	n := s.next()
	return keyPair{fmt.Sprint("certificate ", n), fmt.Sprint("key ", n)}
}

func revive(cert, key string) (keyPair, error) {
	certText, err := base64.StdEncoding.DecodeString(cert)
	if err != nil {
		return keyPair{}, err
	}
	keyText, err := base64.StdEncoding.DecodeString(key)
	return keyPair{string(certText), string(keyText)}, err
}

func (s *standIns) from(alphabet string, length int) string {
	seed := sha256.Sum256(fmt.Append(nil, s.next()))
	var out strings.Builder
	for i := range length {
		out.WriteByte(alphabet[int(seed[i%len(seed)])%len(alphabet)])
	}
	return out.String()
}

func (s *standIns) letters(length int) string { return s.from("bcdghjkmpqvwxz", length) }

func (s *standIns) digits(length int) string { return s.from("123456789", length) }

func (s *standIns) text(...any) string { return s.letters(36) }

func (s *standIns) between(low, high int) int { return low + s.next()%max(1, high-low) }

func (s *standIns) now() time.Time { return time.Unix(int64(s.next()), 0).UTC() }
