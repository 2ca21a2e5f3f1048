package yamldoc

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// Unmarshal fills a value that has json tags from node. It is for text that this tool wrote or rendered;
// a Decoder also says where a user's file went wrong.
func Unmarshal(node *yaml.Node, into any) error {
	data, err := JSON(node)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
