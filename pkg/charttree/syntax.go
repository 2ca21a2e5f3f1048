package charttree

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// Parse returns a template's own tree, which has the file's name, and one for each template that it defines.
func Parse(file, text string) ([]*parse.Tree, error) {
	byName := map[string]*parse.Tree{}
	parser := parse.New(file)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", byName); err != nil {
		return nil, err
	}

	var trees []*parse.Tree
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		trees = append(trees, byName[name])
	}
	return trees, nil
}

// Line returns the number of the line that holds a position.
func Line(text string, at parse.Pos) int { return 1 + strings.Count(text[:at], "\n") }
