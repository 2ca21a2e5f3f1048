package text

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// hiddenLogin stands for the user's name too, because some servers take a token there.
const hiddenLogin = "xxxxx"

// maxURLs bounds the work on one word of absurd input.
const maxURLs = 100

var (
	// plainAuthority is a start of an address that can only be a host, perhaps after a login.
	plainAuthority = regexp.MustCompile(`^(?:([^/?#]*)@)?(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[0-9a-fA-F:]+\])(?::\d+)?(?:[/?#]|$)`)
	imageDigest    = regexp.MustCompile(`@sha\d+:\w*$`)
	// drivePath is the start of C:\users\a@b or oci:/jobs/a@2.
	drivePath = regexp.MustCompile(`^\w+:[/\\][^:]*$`)
	// urlInText ends where JSON and XML end a value.
	urlInText = regexp.MustCompile(`://[^\s"<>]+`)
)

// Login returns what stands before the host of one address: USER:PASSWORD, or in a URL also a lone USER.
// Unlike url.Parse, it also finds a password that holds a bare "/", "?" or "#".
func Login(address string) string {
	if !strings.Contains(address, "://") {
		login := loginAtStart(address)
		if !strings.Contains(login, ":") || drivePath.MatchString(login) {
			return ""
		}
		return login
	}

	// One URL may follow another, in a list or in a proxy's path.
	for i := 0; i < maxURLs && address != ""; i++ {
		_, address, _ = strings.Cut(address, "://")
		if login := loginAtStart(address); login != "" {
			return login
		}
	}
	return ""
}

func loginAtStart(address string) string {
	if match := plainAuthority.FindStringSubmatch(address); match != nil {
		return match[1]
	}

	address = imageDigest.ReplaceAllString(address, "")
	login := address[:max(0, strings.LastIndex(address, "@"))]
	user, _, _ := strings.Cut(login, ":")
	if strings.ContainsAny(user, `/\`) {
		return ""
	}
	return login
}

// CheckLogin refuses an address whose login a URL parser would take for something else, and then quote in its errors.
func CheckLogin(address string) error {
	login := Login(address)
	if login == "" {
		return nil
	}
	if !strings.Contains(address, "://") {
		return errors.New("an address with a login needs its scheme, such as https://")
	}

	_, err := url.Parse("https://" + login + "@host")
	if err != nil || strings.ContainsAny(login, "/?#") {
		return errors.New(`the login has a character that a URL cannot hold: percent-encode it, as in %2F for "/" and %40 for "@"`)
	}
	return nil
}

// HideLogin makes one address safe to print.
func HideLogin(address string) string {
	login := Login(address)
	if login == "" {
		return address
	}
	before, after, _ := strings.Cut(address, login+"@")
	hasAnother := strings.Contains(after, "://") && Login(after) != ""
	if hasAnother {
		// Taking them one by one would need quadratic time on absurd input.
		after = after[strings.LastIndex(after, "@")+1:]
	}
	return before + hiddenLogin + "@" + after
}

// HideLogins hides the login of every URL in a message. JSON and XML stay well formed.
func HideLogins(message string) string {
	return urlInText.ReplaceAllStringFunc(message, HideLogin)
}
