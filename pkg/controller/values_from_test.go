package controller

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAValueAtATargetPath(t *testing.T) {
	for text, want := range map[string]any{
		"3\n": int64(3), "true": true, `"3"`: "3", "007": "007", "a,b=c": "a,b=c", "{a}": "{a}", "null": "null", "one\ntwo\n": "one\ntwo\n", "": "",
	} {
		got, err := valuesReference{TargetPath: `a.b\.c`}.parse(text)
		if diff := cmp.Diff(map[string]any{"a": map[string]any{"b.c": want}}, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestAFileOfValues(t *testing.T) {
	for _, text := range []string{"a: 1", "\ufeffa: 1\r\n", "---\na: 1\n", `{"a": 1}`} {
		if got, err := (valuesReference{}).parse(text); err != nil || got["a"] != int64(1) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"hunter2", "a: *hunter2", "hunter2: 1\nhunter2: 2", "[hunter2]"} {
		if _, err := (valuesReference{}).parse(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestAMaskHidesEachFormOfAValue(t *testing.T) {
	m := mask{}.with(map[string]any{"key": "first line\nsecond \"line\"\n", "list": []any{int64(2), true}, "empty": ""}).sorted()
	for message, want := range map[string]string{
		`Invalid value: "first line\nsecond \"line\"\n"`: `Invalid value: "(hidden)\n(hidden)\n"`,
		"data: Zmlyc3QgbGluZQpzZWNvbmQgImxpbmUiCg==":     "data: (hidden)",
		"Invalid value: 2: too few":                      "Invalid value: (hidden): too few",
		"version 1.2.0 is true, 1/2 ready":               "version 1.2.0 is true, 1/2 ready",
	} {
		if got := m.hide(message); got != want {
			t.Errorf("%s becomes %s, want %s", message, got, want)
		}
	}
}
