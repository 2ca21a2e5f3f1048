// Package export writes files for other tools.
package export

import "encoding/json"

// indentedJSON returns a whole file, with its last line ended.
func indentedJSON(content any) ([]byte, error) {
	text, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return nil, err
	}
	return append(text, '\n'), nil
}
