//go:build real

package release

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// contexts gives each dotted name in a workflow its value. One that is missing is empty, as on GitHub.
type contexts map[string]string

var (
	expression = regexp.MustCompile(`\$\{\{(.*?)\}\}`)
	operand    = regexp.MustCompile(`'[^']*'|[a-z]+\.[\w.-]+`)
)

// expand reads each expression as Go, once its operands are Go's strings.
func (c contexts) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string {
		parsed, err := parser.ParseExpr(operand.ReplaceAllStringFunc(found[3:len(found)-2], c.quote))
		if err != nil {
			panic(fmt.Errorf("%s: %w", found, err))
		}
		return fmt.Sprint(evaluate(parsed))
	})
}

func (c contexts) quote(operand string) string {
	if operand[0] == '\'' {
		return strconv.Quote(strings.Trim(operand, "'"))
	}
	return strconv.Quote(c[operand])
}

// evaluate gives a string or a bool.
func evaluate(e ast.Expr) any {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(e.Value)
		return text
	case *ast.UnaryExpr:
		return !holds(evaluate(e.X))
	case *ast.BinaryExpr:
		return combine(evaluate(e.X), e.Op, evaluate(e.Y))
	case *ast.CallExpr:
		name := e.Fun.(*ast.Ident).Name
		if name == "cancelled" {
			return false
		}
		functions := map[string]func(string, string) bool{"contains": strings.Contains, "startsWith": strings.HasPrefix}
		return functions[name](evaluate(e.Args[0]).(string), evaluate(e.Args[1]).(string))
	}
	panic(fmt.Sprintf("the runner knows no %T", e))
}

func combine(left any, op token.Token, right any) any {
	switch {
	case op == token.EQL, op == token.NEQ:
		return (left == right) == (op == token.EQL)
	case holds(left) == (op == token.LOR):
		return left
	}
	return right
}

func holds(value any) bool { return value != "" && value != false }
