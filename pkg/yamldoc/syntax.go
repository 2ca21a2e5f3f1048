package yamldoc

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

func syntaxError(err error, text []byte) error {
	match := parserMessage.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1]) // 0 where the message has none
	reason := match[2]
	if strings.Contains(reason, "exceeded max depth") {
		return tooDeep(line)
	}
	if err := jsonSyntaxError(text); err != nil {
		return err
	}
	return errorAt(line, "%s%s", reason, likelyCause(text, line))
}

// slips are what is hard to see in an editor, or comes along when text is pasted, and the parser does not name.
var slips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`^ *\t`), "is indented with a tab"},
	{regexp.MustCompile(`(?:^ *|:|-)\x{a0}`), "has a no-break space"},
	{regexp.MustCompile("^```"), "is a Markdown fence"},
	{regexp.MustCompile(`^<{7} `), "starts a merge conflict"},
	{regexp.MustCompile(`^ *\{\{`), "is a template that has not been rendered"},
}

// likelyCause looks around the line, since the parser may notice a slip a line late, or count from 0.
func likelyCause(text []byte, near int) string {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if number > near+1 {
			break
		}
		for _, slip := range slips {
			if number >= near-1 && slip.pattern.Match(line) {
				return fmt.Sprintf("; line %d %s", number, slip.cause)
			}
		}
	}
	return ""
}
