package yamldoc

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// scalarValue returns nil for ordinary text, which is most of any file. bare marks a number or a boolean.
func scalarValue(node *yaml.Node) (value any, bare bool, err error) {
	if node.Style == 0 || node.Tag == "!!bool" {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
			return true, true, nil
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
			return false, true, nil
		}
	}
	if node.Tag != "!!int" && node.Tag != "!!float" && node.Tag != "!!binary" {
		return nil, false, nil
	}
	var decoded any
	if err := node.Decode(&decoded); err != nil {
		return nil, false, errorAt(node.Line, "%q is not a valid %s", node.Value, node.Tag)
	}
	return decoded, node.Tag != "!!binary", nil
}

// retagForHelm makes a scalar decode as it does in Helm, where "no" is false and a date is text.
func retagForHelm(node *yaml.Node) error {
	value, _, err := scalarValue(node)
	if err != nil {
		return errors.New("the value does not fit its tag")
	}

	switch value := value.(type) {
	case bool:
		node.Tag, node.Value = "!!bool", strconv.FormatBool(value)
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return fmt.Errorf("%s has no form in JSON; quote it", node.Value)
		}
	case nil:
		if node.Tag == "!!timestamp" {
			node.Tag = "!!str"
		}
	}
	return nil
}

func asText(value any) string {
	if f, ok := value.(float64); ok {
		return strconv.FormatFloat(f, 'g', -1, 32)
	}
	return fmt.Sprint(value)
}

// appendString quotes as json.Marshal does, without its allocations; there are 100,000 strings in a large CRD.
func appendString(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out = append(out, text[start:i]...)
		start = i + 1
		if c >= ' ' {
			out = append(out, '\\', c)
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	out = append(out, text[start:]...)
	return append(out, '"')
}
