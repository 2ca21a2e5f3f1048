package chart

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/memo"
)

// generators are the functions that give another result at each call. Each maps to what turns the text of a kept
// result back into the function's type. second/_generated.tpl calls them.
var generators = map[string]string{
	"randAlpha": "", "randAlphaNum": "", "randAscii": "", "randBytes": "", "randNumeric": "", "uuidv4": "", "genPrivateKey": "",
	"bcrypt": "", "encryptAES": "", "htpasswd": "", "shuffle": "",
	"randInt": " | atoi",
	"now":     ` | toDate "2006-01-02T15:04:05Z07:00"`,

	"genCA": " | fromJson", "genSelfSignedCert": " | fromJson", "genSignedCert": " | fromJson",
	"genCAWithKey": " | fromJson", "genSelfSignedCertWithKey": " | fromJson", "genSignedCertWithKey": " | fromJson",
}

var (
	// revisionFields differ between an install and the upgrade that the runtime compares it with.
	revisionFields = []string{"Release.IsInstall", "Release.IsUpgrade", "Release.Revision"}
	// unkeepable changes by itself, and would be wrong if it were kept.
	unkeepable = []string{"ago", "getHostByName", "Release.Time"}
)

// use is a place where a template uses something that changes between renders. Comparing two renders would miss some,
// such as today's date.
type use struct {
	name string
	at   parse.Pos
	// tree is the name of the template, or of the definition, that it lies in.
	tree string
	// isArgument says that a function is named among another's arguments, and so has none of its own.
	isArgument bool
	// item is an expression for the item of the innermost loop, if there is one.
	item string
}

// Generating returns the names of an unpacked chart's templates that belong under adapt.generated.
func Generating(files fileset.Set) ([]string, error) {
	var names []string
	for _, file := range charttree.Templates(files) {
		if charttree.IsNotes(file) || holdsOnlyTests(files[file]) {
			continue
		}
		uses, err := usesIn(file, string(files[file]))
		if err != nil {
			return nil, err
		}
		if len(uses) > 0 {
			names = append(names, charttree.NameOf(file))
		}
	}
	return names, nil
}

func (a *adaptation) isGenerating(file string) bool {
	return slices.Contains(a.cfg.Adapt.Generated, charttree.NameOf(file))
}

// keepGenerated routes the generators in the config's templates through the kept Secret. It names every other use of
// something that would make the operator upgrade for ever.
func (a *adaptation) keepGenerated() error {
	var errs []error
	for _, file := range a.templates() {
		if charttree.IsNotes(file) {
			continue
		}
		text := string(a.files[file])
		uses, err := usesIn(file, text)
		if err != nil {
			return err
		}

		var calls []use
		for _, u := range uses {
			switch {
			case !a.isGenerating(file) || slices.Contains(unkeepable, u.name):
				errs = append(errs, u.refusal(file, text))
			case slices.Contains(revisionFields, u.name):
				a.settings.CountsRevisions = true
			default:
				calls = append(calls, u)
			}
		}
		if len(calls) > 0 {
			a.files[file] = []byte(rewriteCalls(file, text, calls))
		}
	}
	return errors.Join(errs...)
}

func (u use) refusal(file, text string) error {
	remedy := "List " + charttree.NameOf(file) + " under adapt.generated"
	if slices.Contains(unkeepable, u.name) {
		remedy = "Make it stable under adapt.edits"
	}
	return fmt.Errorf("%s:%d: %s changes between renders, so the operator would upgrade without end. %s in the config",
		file, charttree.Line(text, u.at), u.name, remedy)
}

// Most templates are the same in the next version.
var knownUses = memo.Table[[]use]{Limit: 1 << 20}

// usesIn returns them in the order of the text.
func usesIn(file, text string) ([]use, error) {
	return knownUses.Get([]byte(file+"\x00"+text), func([]byte) ([]use, error) { return findUses(file, text) })
}

func findUses(file, text string) ([]use, error) {
	trees, err := charttree.Parse(file, text)
	if err != nil {
		return nil, err
	}

	var uses []use
	for _, tree := range trees {
		charttree.Walk(tree.Root, func(node parse.Node, around []parse.Node) {
			name := nameIn(node)
			_, generates := generators[name]
			if !generates && !slices.Contains(revisionFields, name) && !slices.Contains(unkeepable, name) {
				return
			}
			command, inCommand := around[len(around)-1].(*parse.CommandNode)
			isArgument := !inCommand || command.Args[0] != node
			uses = append(uses, use{name: name, at: node.Position(), tree: tree.Name, isArgument: isArgument, item: itemOf(around)})
		})
	}
	slices.SortFunc(uses, func(x, y use) int { return cmp.Compare(x.at, y.at) })
	return uses, nil
}

// nameIn gives a function's name, or the end of a chain of fields that goes through Release.
func nameIn(node parse.Node) string {
	var fields []string
	switch n := node.(type) {
	case *parse.IdentifierNode:
		return n.Ident
	case *parse.FieldNode:
		fields = n.Ident
	case *parse.VariableNode:
		fields = n.Ident
	}
	if last := len(fields) - 1; last > 0 && fields[last-1] == "Release" {
		return "Release." + fields[last]
	}
	return ""
}

// itemOf lists the variables of the innermost loop whose body is around a node, or else that loop's dot.
func itemOf(around []parse.Node) string {
	for i, node := range slices.Backward(around[:len(around)-1]) {
		loop, isLoop := node.(*parse.RangeNode)
		if !isLoop || around[i+1] != parse.Node(loop.List) {
			continue
		}
		var variables []string
		for _, declared := range loop.Pipe.Decl {
			variables = append(variables, declared.Ident[0])
		}
		return cmp.Or(strings.Join(variables, " "), ".")
	}
	return ""
}

// rewriteCalls keeps every line where it is, so that errors name upstream's.
func rewriteCalls(file, text string, calls []use) string {
	type insertion struct {
		at   int
		text string
		// drops is how much of the old text it replaces.
		drops int
	}

	var insertions []insertion
	seen := map[string]int{}
	for _, call := range calls {
		// A call is known by what it is for, so that one which upstream adds before it does not take its value.
		label := labelOf(text, call)
		site := label
		if call.tree != file {
			site = call.tree + "/" + label
		}
		seen[site]++

		start := fmt.Sprintf(`list (dict "context" $ "item" (list %s) "label" %q "site" "%s/%d" "line" "%s:%d") %q`,
			call.item, label, site, seen[site], file, charttree.Line(text, call.at), call.name)
		finish := ` | include "olm.generated"` + generators[call.name]
		if call.isArgument {
			insertions = append(insertions, insertion{int(call.at), "(" + start + finish + ")", len(call.name)})
			continue
		}
		insertions = append(insertions, insertion{int(call.at), start, len(call.name)}, insertion{endOfCommand(text, int(call.at)), finish, 0})
	}
	slices.SortStableFunc(insertions, func(x, y insertion) int { return cmp.Compare(x.at, y.at) })

	var out strings.Builder
	done := 0
	for _, i := range insertions {
		out.WriteString(text[done:i.at] + i.text)
		done = i.at + i.drops
	}
	return out.String() + text[done:]
}

var (
	assignedVariable = regexp.MustCompile(`.*\$(\w\w+)\s*:?=`)
	yamlKey          = regexp.MustCompile(`^[\s"'-]*(\w[\w.-]{0,62})["']?:`)
)

// labelOf gives the YAML key or the variable that takes a call's result, or else the function's name.
func labelOf(text string, call use) string {
	before := text[strings.LastIndexByte(text[:call.at], '\n')+1 : call.at]
	for _, pattern := range []*regexp.Regexp{yamlKey, assignedVariable} {
		if match := pattern.FindStringSubmatch(before); match != nil {
			return match[1]
		}
	}
	return call.name
}

// commandToken is a string or a character in any of Go's quotes, or else what can end a command.
var commandToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|'(?:[^'\\]|\\.)*'|[()|]|\s-\}\}|\}\}`)

// endOfCommand finds what the parse tree does not record. The text has been parsed, so the end is there.
func endOfCommand(text string, at int) int {
	for depth := 0; ; {
		token := commandToken.FindStringIndex(text[at:])
		switch first := text[at+token[0]]; {
		case first == '"' || first == '`' || first == '\'':
		case first == '(':
			depth++
		case depth == 0:
			return at + token[0]
		case first == ')':
			depth--
		}
		at += token[1]
	}
}
