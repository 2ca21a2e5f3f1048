package controller

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const hidden = "(hidden)"

// mask lists the texts that no message may show, longest first.
type mask []string

// with adds the leaves of a tree of values, in each form that a message or an object may have them.
func (m mask) with(value any) mask {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for _, child := range value {
			m = m.with(child)
		}
	case []any:
		for _, child := range value {
			m = m.with(child)
		}
	default:
		text := fmt.Sprint(value)
		m = append(m, base64.StdEncoding.EncodeToString([]byte(text)))
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			quoted := strconv.Quote(line)
			m = append(m, line, quoted[1:len(quoted)-1])
		}
	}
	return m
}

func (m mask) sorted() mask {
	slices.SortFunc(m, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(m), func(text string) bool { return text == "" })
}

// hide takes a short text only where it stands alone, since a 2 would otherwise leave no message readable.
func (m mask) hide(message string) string {
	const short = 4
	for _, text := range m {
		switch {
		case !strings.Contains(message, text):
		case len(text) > short:
			message = strings.ReplaceAll(message, text, hidden)
		default:
			alone := regexp.MustCompile(`(^|[\s"'=\[])` + regexp.QuoteMeta(strings.ToValidUTF8(text, "")) + `($|[\s"',:\]])`)
			message = alone.ReplaceAllString(message, "${1}"+hidden+"${2}")
		}
	}
	return message
}

// hideAll hides in each leaf of a tree, which it changes.
func (m mask) hideAll(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		for key, child := range tree {
			tree[key] = m.hideAll(child)
		}
	case []any:
		for n, child := range tree {
			tree[n] = m.hideAll(child)
		}
	default:
		if text := fmt.Sprint(tree); m.hide(text) != text {
			return m.hide(text)
		}
	}
	return tree
}

// maskedError is an error whose text has been through a mask.
type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }

func (e maskedError) Unwrap() error { return e.cause }

func (m mask) hideError(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{err, m.hide(err.Error())}
}
