package text

import "testing"

func TestLineAndBlockSpellOutTheSameCharacters(t *testing.T) {
	for raw, want := range map[string]string{
		"plain, naïve 日本語 'a' \\":  "plain, naïve 日本語 'a' \\",
		"\x1b[2J\a\x00":            `\x1b[2J\a\x00`,
		"a\rb\x7f\u009b":           `a\rb\x7f\u009b`,
		"a\u202eb\u2066c\u200b":    `a\u202eb\u2066c\u200b`,
		"a\u2028b\uffff":           `a\u2028b\uffff`,
		"\xff":                     "\ufffd",
		"a ##[error]b ##vso[task]": `a ##\x5berror]b ##vso\x5btask]`,
	} {
		if got := Line(raw); got != want {
			t.Errorf("Line(%q) = %q, want %q", raw, got, want)
		}
		if got := Block(raw); got != want {
			t.Errorf("Block(%q) = %q, want %q", raw, got, want)
		}
		if got := Block(want); got != want {
			t.Errorf("a second pass turns %q into %q", want, got)
		}
	}
}

func TestOnlyBlockKeepsLinesAndTabs(t *testing.T) {
	const raw = "a\tb\n  ::add-mask::c\n"

	if got, want := Line(raw), `a\tb\n  ::add-mask::c\n`; got != want {
		t.Errorf("Line gives %q, want %q", got, want)
	}
	if got, want := Block(raw), "a\tb\n  : :add-mask::c\n"; got != want {
		t.Errorf("Block gives %q, want %q", got, want)
	}
}
