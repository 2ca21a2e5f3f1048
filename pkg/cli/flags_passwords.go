package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agones-operator/agones-olm/pkg/text"
)

var (
	// urlFlags log in with what their URL holds.
	urlFlags = []string{"--repo", "--server", "--proxy-url"}
	// contentFlags give text for the cluster, which goes there as it is.
	contentFlags = []string{"--env", "--set"}
	// nameFlags take values such as serviceAccount:me@example.com, which only look like a login.
	nameFlags = []string{"--as", "--as-group", "--as-uid", "--user", "--context", "--cluster", "--token", "--authorized-member", "--reason", "--maintainer"}
)

// checkLogins refuses a login in any argument that has no use for one. It comes before parsing, because code that
// cuts up, cleans or creates what it was given would show the password in forms that no filter could recognise.
func checkLogins(args []string) error {
	previous := ""
	for _, arg := range args {
		flag, value := previous, arg
		if strings.HasPrefix(arg, "--") && strings.Contains(arg, "=") {
			flag, value, _ = strings.Cut(arg, "=")
		}
		if err := checkLogin(flag, value); err != nil {
			return usagef("%q: %w", text.HideLogin(value), err)
		}
		previous = arg
	}
	return nil
}

func checkLogin(flag, value string) error {
	isName := slices.Contains(nameFlags, flag) && !strings.Contains(value, "://")
	switch {
	case text.Login(value) == "", isName, slices.Contains(contentFlags, flag), onDisk(value):
		return nil
	case slices.Contains(urlFlags, flag):
		return text.CheckLogin(value)
	}
	return errors.New("credentials do not belong in this argument. For a registry, log in, or set REGISTRY_USERNAME and REGISTRY_PASSWORD")
}

// flagErrorWithoutLogin asks the flag for its complaint again, about the value with its login hidden.
// The first complaint may quote any piece of the value.
func flagErrorWithoutLogin(_ *cobra.Command, err error) error {
	invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err)
	if !isInvalid || text.Login(invalid.GetValue()) == "" {
		return err
	}

	flag, shown := invalid.GetFlag(), text.HideLogin(invalid.GetValue())
	cause := flag.Value.Set(shown)
	if cause == nil {
		cause = errors.New("the login has a character that must be escaped here")
	}
	return fmt.Errorf("invalid argument %q for --%s: %w", shown, flag.Name, cause)
}

// loginFilter hides the logins of URLs that come back in messages, from a chart's template or a library.
type loginFilter struct{ out io.Writer }

func (f loginFilter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(f.out, text.HideLogins(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
