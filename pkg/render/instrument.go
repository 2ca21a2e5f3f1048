package render

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// A template function is not told where it is called, and a template cannot be stopped from outside. So before Helm
// parses a template, a few calls of our own are put into its text, in memory. Every line stays where it is.
//
//	randAlphaNum 16     olmKeep LABEL SITE $ (list ITEM) "randAlphaNum" 16
//	$ca := genCA …      $ca := olmCertificate NAME "genCA" …
//	.Release.Revision   (olmChecksum NAME…)
//	tpl TEXT            tpl (olmInstrument SITE (list ITEM) TEXT)
//	include NAME        include (olmInclude SITE NAME)
//	range LIST          range LIST}}{{olmLoop SIZE
//	template NAME DATA  template NAME DATA | olmStep

var templatePath = regexp.MustCompile(`^(charts/[^/]+/)*templates/`)

func (c *Chart) instrumentTemplates(mark func(file, text string) string) error {
	for _, certificate := range c.Settings.Certificates {
		if _, found := c.files[templatesDir+certificate.Template]; !found {
			return certificate.notMadeOnce(0)
		}
	}

	for _, file := range slices.Sorted(maps.Keys(c.files)) {
		if !templatePath.MatchString(file) {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(c.Settings.Certificates), func(c Certificate) bool { return templatesDir+c.Template != file })
		text, err := instrument(file, c.withChecksums(file, string(c.files[file])), named)
		if err != nil {
			return err
		}
		c.instrumented[file] = []byte(mark(file, text))
	}
	return nil
}

func (c Certificate) notMadeOnce(calls int) error {
	return fmt.Errorf("%s%s: adapt.certificates no longer applies: %d calls make $%s, where %s needs one", templatesDir, c.Template, calls, c.Variable, c.Name)
}

// withChecksums has pods that are stamped with the revision roll only when their certificates change.
func (c *Chart) withChecksums(file, text string) string {
	name, isOwn := strings.CutPrefix(file, templatesDir)
	if !isOwn || len(c.Settings.Certificates) == 0 || slices.Contains(c.Settings.CountingTemplates, name) {
		return text
	}

	var all, restarting []string
	for _, certificate := range c.Settings.Certificates {
		all = append(all, strconv.Quote(certificate.Name))
		if slices.Contains(certificate.Restarts, name) {
			restarting = append(restarting, strconv.Quote(certificate.Name))
		}
	}
	if restarting == nil {
		restarting = all
	}
	text = strings.ReplaceAll(text, "$.Release.Revision", ".Release.Revision")
	return strings.ReplaceAll(text, ".Release.Revision", "(olmChecksum "+strings.Join(restarting, " ")+")")
}

// instrument adds our calls to a template. It leaves one that does not parse for Helm to refuse.
func instrument(file, text string, named []Certificate) (string, error) {
	return instrumenter{file: file, text: text, named: named}.run()
}

type instrumenter struct {
	file, text string
	named      []Certificate
	// scope starts every site. It tells apart the texts that tpl is given.
	scope string

	edits []edit
	sites map[string]int
	// made counts the calls for each named certificate.
	made map[string]int
}

// edit puts text in the place of drops bytes. Of two edits at one place, the one with the lower rank comes first.
type edit struct {
	at, drops, rank int
	text            string
}

func (in instrumenter) run() (string, error) {
	uses, parses := usesIn(in.file, in.text)
	if !parses || len(uses)+len(in.named) == 0 {
		return in.text, nil
	}

	in.sites, in.made = map[string]int{}, map[string]int{}
	for _, u := range uses {
		in.add(u)
	}
	for _, certificate := range in.named {
		if in.made[certificate.Name] != 1 {
			return "", certificate.notMadeOnce(in.made[certificate.Name])
		}
	}

	slices.SortStableFunc(in.edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.rank, b.rank)) })
	var out strings.Builder
	done := 0
	for _, e := range in.edits {
		out.WriteString(in.text[done:e.at])
		out.WriteString(e.text)
		done = e.at + e.drops
	}
	out.WriteString(in.text[done:])
	return out.String(), nil
}

func (in *instrumenter) add(u use) {
	switch node := u.node.(type) {
	case *parse.RangeNode:
		in.appendTo(node.Pipe, fmt.Sprint("}}{{olmLoop ", textSize(node.List)))
	case *parse.TemplateNode:
		in.appendTo(node.Pipe, " | olmStep")
	case *parse.IdentifierNode:
		switch node.Ident {
		case "include":
			in.wrapFirstArgument(node, fmt.Sprintf("olmInclude %q", in.callerSite(u)))
		case "tpl":
			in.wrapFirstArgument(node, fmt.Sprintf("olmInstrument %q (list %s)", in.site(u, "tpl/"+in.labelOf(node)), u.item))
		default:
			in.replaceGenerator(node, u)
		}
	}
}

func (in *instrumenter) replaceGenerator(function *parse.IdentifierNode, u use) {
	var call string
	if i := slices.IndexFunc(in.named, func(c Certificate) bool { return "$"+c.Variable == u.variable }); i >= 0 && isCertificate(function.Ident) {
		in.made[in.named[i].Name]++
		call = fmt.Sprintf("olmCertificate %q %q", in.named[i].Name, function.Ident)
	} else {
		label := in.labelOf(function)
		call = fmt.Sprintf("olmKeep %q %q $ (list %s) %q", label, in.site(u, label), u.item, function.Ident)
	}

	if u.isArgument {
		call = "(" + call + ")"
	}
	in.edits = append(in.edits, edit{at: int(function.Pos), drops: len(function.Ident), text: call})
}

// site names a call by what it is for, so that one which upstream adds before it does not take its value.
func (in *instrumenter) site(u use, label string) string {
	if u.tree != in.file {
		label = u.tree + "/" + label
	}
	in.sites[label]++
	return fmt.Sprintf("%s%s/%d", in.scope, label, in.sites[label])
}

// callerSite names an include in a file's own text. One in a helper has no name, so the file's stays in force.
func (in *instrumenter) callerSite(u use) string {
	if u.tree != in.file {
		return ""
	}
	return in.site(u, "include/"+in.labelOf(u.node.(*parse.IdentifierNode)))
}

var (
	yamlKey          = regexp.MustCompile(`^[\s"'-]*(\w[\w.-]{0,62})["']?:`)
	assignedVariable = regexp.MustCompile(`.*\$(\w\w+)\s*:?=`)
)

// labelOf gives the YAML key or the variable that takes a call's result, or else the function's name.
func (in *instrumenter) labelOf(function *parse.IdentifierNode) string {
	before := in.text[strings.LastIndexByte(in.text[:function.Pos], '\n')+1 : function.Pos]
	for _, pattern := range []*regexp.Regexp{yamlKey, assignedVariable} {
		if match := pattern.FindStringSubmatch(before); match != nil {
			return match[1]
		}
	}
	return function.Ident
}

func (in *instrumenter) wrapFirstArgument(function *parse.IdentifierNode, call string) {
	at := int(function.Pos) + len(function.Ident)
	in.edits = append(in.edits, edit{at: at, text: " (" + call}, edit{at: endOfOperand(in.text, at), text: ")"})
}

// appendTo puts text before the end of an action, and before its trim marker.
func (in *instrumenter) appendTo(pipeline *parse.PipeNode, text string) {
	in.edits = append(in.edits, edit{at: endOfAction(in.text, int(pipeline.Pos)), rank: 1, text: text})
}
