package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/agones-operator/agones-olm/pkg/oci"
)

// The failures on which callers branch.
var (
	// ErrNotFound is only ever a registry's own 404 for a manifest or a tag list.
	ErrNotFound = errors.New("not found")
	ErrDenied   = errors.New("access denied")
	ErrTaken    = errors.New("the tag already points to another image")
	// ErrBlocked is for a manifest that is there, and that a policy of the registry keeps from being pulled.
	ErrBlocked = errors.New("a policy blocks the pull")
	// ErrUnsupported is for a manifest that the registry will not store.
	ErrUnsupported = errors.New("the registry does not take such a manifest")
)

// incomplete marks a failure after the thing asked for was found, which must never read as its absence.
type incomplete struct{ error }

func (i incomplete) Unwrap() error { return i.error }

// explained is an error whose text is safe to print.
type explained struct {
	text string
	kind error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.kind }

func (c *Client) explain(err error) error {
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	if notJSON || otherJSON {
		err = fmt.Errorf("what is there is not in a registry's format, so %w (%w)", oci.ErrForeign, err)
	}

	answer, answered := errors.AsType[*transport.Error](err)
	if !answered {
		return explained{c.transport.redact(err.Error()), err}
	}

	// The body is left out unless it is the registry's own JSON: proxies answer with whole web pages.
	text := strings.TrimSpace(fmt.Sprint("the registry answered ", answer.StatusCode, " ", http.StatusText(answer.StatusCode)))
	for _, d := range answer.Errors {
		text += fmt.Sprintf(" (%s: %.200q)", d.Code, c.transport.redact(d.Message))
	}
	_, partly := errors.AsType[incomplete](err)
	kind := kindOf(answer, partly)
	return explained{c.transport.redact(text) + causes[kind], kind}
}

// causes says what a status alone does not. The answer to a HEAD has no more than that.
var causes = map[error]string{
	ErrTaken:   ", because the tag is immutable",
	ErrBlocked: ", because a policy blocks the pull, as Harbor's does where it allows only signed images, or only scanned ones",
}

// kindOf returns the failure on which a caller may branch, or nil.
func kindOf(answer *transport.Error, partly bool) error {
	isImmutable := func(d transport.Diagnostic) bool { return d.Code == "TAG_IMMUTABLE" }
	ofManifest := answer.Request != nil && strings.Contains(answer.Request.URL.Path, "/manifests/")
	writesManifest := ofManifest && answer.Request.Method == http.MethodPut

	switch status := answer.StatusCode; {
	case status == http.StatusNotFound && !partly && asksForManifestOrTags(answer.Request):
		return ErrNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return ErrDenied
	case slices.ContainsFunc(answer.Errors, isImmutable), status == http.StatusPreconditionFailed && writesManifest:
		return ErrTaken
	case status == http.StatusPreconditionFailed && ofManifest && !partly:
		return ErrBlocked
	case status == http.StatusBadRequest && writesManifest, status == http.StatusUnsupportedMediaType && writesManifest:
		return ErrUnsupported
	}
	return nil
}

func asksForManifestOrTags(request *http.Request) bool {
	if request == nil {
		return false
	}
	return strings.Contains(request.URL.Path, "/manifests/") || strings.HasSuffix(request.URL.Path, "/tags/list")
}
