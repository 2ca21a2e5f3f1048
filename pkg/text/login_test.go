package text_test

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/text"
)

func TestLoginsAreHidden(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:pw@example.com/@scope/x":                      "https://xxxxx@example.com/@scope/x",
		"https://me:p@w@example.com":                              "https://xxxxx@example.com",
		"https://me:p@w/x@example.com":                            "https://xxxxx@example.com",
		"https://me:12/w@nexus:8081/x":                            "https://xxxxx@nexus:8081/x",
		"https://me:/p w?#@[::1]:5000":                            "https://xxxxx@[::1]:5000",
		"https://token@example.com":                               "https://xxxxx@example.com",
		"me:pw@shared.example.com/org":                            "xxxxx@shared.example.com/org",
		"me:p/w@quay.io/a@sha256:ab12":                            "xxxxx@quay.io/a@sha256:ab12",
		"a=http://a.io/,b=http://me:pw@b.io/,c=http://me:wp@c.io": "a=http://a.io/,b=http://xxxxx@c.io",
		"PROXY=http://me:pw@proxy:3128":                           "PROXY=http://xxxxx@proxy:3128",
	} {
		if got := text.HideLogin(address); got != want {
			t.Errorf("%s is shown as %s", address, got)
		}
	}
}

func TestAnAtSignAloneIsNoLogin(t *testing.T) {
	for _, address := range []string{
		"https://example.com:8443/@scope/x", "https://nexus/a@b", "docker://registry:5000/a:v1@sha256:ab12", "alpine:3@sha256:ab12",
		"127.0.0.1:5000/a@b", "me@example.com", "./a:b@c", `C:\jobs\a@2`, "oci:/jobs/a@2/dist", "@", "",
	} {
		if login := text.Login(address); login != "" {
			t.Errorf("%s has the login %s", address, login)
		}
	}
}

func TestHidingLeavesTheRestOfAMessage(t *testing.T) {
	const message = `{"a":"http://me:pw@db","b":"http://db:80","c":"me@example.com"} <a>ftp://me:pw@example.com/x</a> mailto:a@b.io`
	if got := text.HideLogins(message); got != strings.ReplaceAll(message, "me:pw", "xxxxx") {
		t.Errorf("got %s", got)
	}
}

func TestAWordOfManyLoginsIsHiddenAtOnce(t *testing.T) {
	if got := text.HideLogins(strings.Repeat("http://me:pw@a.io/", 100_000)); got != "http://xxxxx@a.io/" {
		t.Errorf("got %.100s", got)
	}
}

func TestLoginsThatAParserWouldMisread(t *testing.T) {
	for address, usable := range map[string]bool{
		"https://me:p%2Fw@example.com": true, "https://me:p@w@example.com": true, "./charts": true,
		"https://me:p/w@example.com": false, "https://me:12#w@example.com": false, "https://me:p%w@example.com": false,
		"https://me:p w@example.com": false, "me:pw@example.com/charts": false,
	} {
		if err := text.CheckLogin(address); (err == nil) != usable {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
