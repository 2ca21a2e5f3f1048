package yamldoc

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/memo"
)

// Most of a large CRD is a pod's schema, which repeats within it, in its neighbours and in the next version, each time
// at another indentation. So a large document is cut into pieces, and the parser sees each distinct piece once.
// A piece is a block mapping without the large mappings in it, which are pieces of their own.

const (
	leastBytesToCut = 64 << 10
	leastPieceLines = 24
)

// piece is parsed as if it stood alone. Nothing may change its nodes.
type piece struct {
	root  *yaml.Node
	nodes int
}

var pieces = memo.Table[piece]{Limit: 1 << 20}

var errUncut = errors.New("the document does not read the same in pieces")

// parseInPieces gives the tree that the parser gives for the whole text, apart from comments; or else an error,
// which says nothing about the text.
func parseInPieces(text []byte, leastLines int) (*yaml.Node, error) {
	o, plain := outlineOf(text)
	if !plain {
		return nil, errUncut
	}
	c := cutter{outline: o, leastLines: leastLines}
	return c.mapping(0, len(o.lines), 0)
}

type cutter struct {
	outline
	leastLines int
	buffer     []byte
}

// mapping parses a range of lines, less so many spaces each.
func (c *cutter) mapping(from, to, dedent int) (*yaml.Node, error) {
	placed := placement{cutter: c, dedent: dedent}
	c.buffer = c.buffer[:0]
	for i := from; i < to; i++ {
		line := c.lines[i]
		width := len(bytes.TrimSuffix(line, []byte("\n"))) // a blank line may be shorter
		c.buffer = append(c.buffer, line[min(dedent, width):]...)
		placed.lines = append(placed.lines, i)
		if c.opensBlock(i, c.leastLines) {
			placed.holes = append(placed.holes, i)
			i = c.ends[i] - 1
		}
	}

	parsed, err := pieces.Get(c.buffer, parsePiece)
	if err != nil {
		return nil, err
	}
	placed.nodes = make([]yaml.Node, parsed.nodes)
	placed.contents = make([]*yaml.Node, parsed.nodes)

	root, err := placed.copy(parsed.root)
	if err != nil || len(placed.holes) > 0 {
		return nil, errUncut
	}
	return root, nil
}

func parsePiece(text []byte) (piece, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(&second), io.EOF) || !isBlockMapping(document.Content[0]) {
		return piece{}, errUncut
	}

	p := piece{root: document.Content[0]}
	return p, p.count(p.root)
}

func (p *piece) count(node *yaml.Node) error {
	// An alias in another piece could mean it.
	if node.Anchor != "" {
		return errUncut
	}
	p.nodes++
	for i, child := range node.Content {
		// After "? key", the missing value is placed at whatever follows, which may be in another piece.
		if i%2 == 1 && node.Kind == yaml.MappingNode && isMissing(child) && child.Line != node.Content[i-1].Line {
			return errUncut
		}
		if err := p.count(child); err != nil {
			return err
		}
	}
	return nil
}

func isBlockMapping(node *yaml.Node) bool { return node.Kind == yaml.MappingNode && node.Style == 0 }

func isMissing(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0
}

// placement copies a piece to where it stands in the document.
type placement struct {
	*cutter
	dedent int
	// lines has the document's line for each of the piece's. holes are those whose mapping is still to be filled in.
	lines, holes []int
	// The copies are taken from these, which spares two allocations a node.
	nodes    []yaml.Node
	contents []*yaml.Node
}

func (p *placement) copy(node *yaml.Node) (*yaml.Node, error) {
	if node.Line > len(p.lines) {
		return nil, errUncut
	}
	placed, children := &p.nodes[0], len(node.Content)
	*placed = *node
	placed.Line = p.lines[node.Line-1] + 1
	placed.Column += p.dedent
	if children > 0 {
		placed.Content = p.contents[:children:children]
	}
	p.nodes, p.contents = p.nodes[1:], p.contents[children:]

	for i, child := range node.Content {
		var err error
		if i%2 == 1 && isBlockMapping(node) && p.isNextHole(placed.Content[i-1], child) {
			placed.Content[i], err = p.fillHole()
		} else {
			placed.Content[i], err = p.copy(child)
		}
		if err != nil {
			return nil, err
		}
	}
	return placed, nil
}

// isNextHole is where the parser confirms that the line was a key, and that nothing else belongs to it.
func (p *placement) isNextHole(key, value *yaml.Node) bool {
	return len(p.holes) > 0 && key.Line == p.holes[0]+1 && key.Kind == yaml.ScalarNode && isMissing(value)
}

// fillHole leaves each line one space, so that none becomes a document's marker.
func (p *placement) fillHole() (*yaml.Node, error) {
	key := p.holes[0]
	p.holes = p.holes[1:]
	return p.mapping(key+1, p.ends[key], p.indents[key+1]-1)
}
