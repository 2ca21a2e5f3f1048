package text

import "testing"

func TestPlaceholderEmail(t *testing.T) {
	for email, want := range map[string]bool{
		"me@example.com":       true,
		" Me@Mail.EXAMPLE.org": true,
		"me@studio.invalid":    true,
		"me@localhost":         true,
		"me@myexample.com":     false,
		"me@example.com.au":    false,
		"example.com@studio.":  false,
		"":                     false,
	} {
		if got := PlaceholderEmail(email); got != want {
			t.Errorf("%q: got %t, want %t", email, got, want)
		}
	}
}
