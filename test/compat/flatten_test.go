//go:build compat

package compat

import (
	"errors"
	"fmt"
	"go/constant"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// flatten declares the exported names of the public packages, and every type of the module that they lead to, in one Go file.
//
// apidiff compares fields and methods only within one package, and takes a type of any other by its name. In one
// package, a type that moves behind an alias is still compared in full. pkg/check.Finding becomes Pkg_check_Finding,
// and a name that users cannot write starts in lower case.
//
// apidiff does not follow a generic alias, so moving a generic type behind one is reported as a break.
func flatten(module string, public []string, compiled types.Importer) (string, error) {
	f := &flattener{module: module, compiled: compiled, declarations: map[string]string{}, imports: map[string]bool{}}
	for _, path := range public {
		pkg, err := compiled.Import(path)
		if err != nil {
			return "", err
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				f.nameOf(path, name)
			}
		}
	}

	source := "// Written by \"make pins\".\npackage api\n\nimport (\n"
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		source += fmt.Sprintf("%s %q\n", identifier(path), path)
	}
	source += ")\n"
	for _, name := range slices.Sorted(maps.Keys(f.declarations)) {
		source += "\n" + f.declarations[name] + "\n"
	}

	formatted, err := format.Source([]byte(source))
	return string(formatted), errors.Join(f.err, err)
}

type flattener struct {
	module       string
	compiled     types.Importer
	declarations map[string]string
	imports      map[string]bool
	err          error
}

var notInIdentifier = regexp.MustCompile(`\W`)

func identifier(path string) string { return notInIdentifier.ReplaceAllString(path, "_") }

// nameOf returns what the flat file calls a package's object, and sees that the file declares or imports it.
func (f *flattener) nameOf(path, name string) string {
	folder, ours := strings.CutPrefix(path, f.module+"/")
	if !ours {
		f.imports[path] = true
		return identifier(path) + "." + name
	}

	flat := identifier(folder) + "_" + name
	if isPublic(f.module, path) && token.IsExported(name) {
		flat = strings.ToUpper(flat[:1]) + flat[1:]
	}
	if _, seen := f.declarations[flat]; seen {
		return flat
	}

	pkg, err := f.compiled.Import(path)
	if err != nil {
		f.err = err
		return flat
	}
	f.declarations[flat] = "" // a type may refer to itself
	f.declarations[flat] = f.declare(flat, pkg.Scope().Lookup(name))
	return flat
}

var (
	qualifiedName = regexp.MustCompile(`«(.*?)»\.(\w+)`)
	// The compiler names the results of a function that ranges over another.
	madeUpName = regexp.MustCompile(`#rv\d+ `)
)

// spell writes a type with the flat file's names.
func (f *flattener) spell(t types.Type) string {
	marked := types.TypeString(t, func(pkg *types.Package) string { return "«" + pkg.Path() + "»" })
	marked = madeUpName.ReplaceAllString(marked, "")
	return qualifiedName.ReplaceAllStringFunc(marked, func(match string) string {
		parts := qualifiedName.FindStringSubmatch(match)
		return f.nameOf(parts[1], parts[2])
	})
}

func (f *flattener) declare(name string, object types.Object) string {
	switch object := object.(type) {
	case *types.Const:
		return f.declareConstant(name, object)
	case *types.Var:
		return "var " + name + " " + f.spell(object.Type())
	case *types.Func:
		return "func " + name + f.signature(object) + " {}"
	}
	if alias, isAlias := object.Type().(*types.Alias); isAlias {
		parameters, _ := f.typeParameters(alias.TypeParams())
		return "type " + name + parameters + " = " + f.spell(alias.Rhs())
	}
	return f.declareType(name, object.Type().(*types.Named))
}

func (f *flattener) declareConstant(name string, c *types.Const) string {
	value := c.Val().ExactString()
	if c.Val().Kind() == constant.Float {
		value = fmt.Sprintf("%s / %s.0", constant.Num(c.Val()).ExactString(), constant.Denom(c.Val()).ExactString())
	}

	if basic, isBasic := c.Type().(*types.Basic); isBasic && basic.Info()&types.IsUntyped != 0 {
		return "const " + name + " = " + value
	}
	return "const " + name + " " + f.spell(c.Type()) + " = " + value
}

func (f *flattener) signature(function *types.Func) string {
	return strings.TrimPrefix(f.spell(function.Signature()), "func")
}

// typeParameters gives a list such as [T any], and the arguments that pass it on: [T].
func (f *flattener) typeParameters(list *types.TypeParamList) (parameters, arguments string) {
	if list.Len() == 0 {
		return "", ""
	}
	for parameter := range list.TypeParams() {
		parameters += parameter.Obj().Name() + " " + f.spell(parameter.Constraint()) + ","
		arguments += parameter.Obj().Name() + ","
	}
	return "[" + parameters + "]", "[" + arguments + "]"
}

func (f *flattener) declareType(name string, named *types.Named) string {
	parameters, arguments := f.typeParameters(named.TypeParams())
	switch underlying := named.Underlying().(type) {
	case *types.Interface:
		return "type " + name + parameters + " " + f.spell(underlying)
	case *types.Struct:
		return f.declareStruct(name, named) + f.declareMethods(name+arguments, named)
	default:
		return "type " + name + parameters + " " + f.spell(underlying) + f.declareMethods(name+arguments, named)
	}
}

// declareStruct leaves out what users cannot reach. An embedded field would take its type's flat name, so it is
// written as a plain one, and the fields that it promotes go in a struct of their own.
func (f *flattener) declareStruct(name string, named *types.Named) string {
	parameters, arguments := f.typeParameters(named.TypeParams())
	var own, promoted string
	for _, candidate := range fieldNames(named, map[types.Type]bool{}) {
		object, route, _ := types.LookupFieldOrMethod(named, true, nil, candidate)
		field, isField := object.(*types.Var)
		if !isField {
			continue
		}
		line := candidate + " " + f.spell(field.Type()) + "\n"
		if len(route) == 1 {
			own += line
		} else {
			promoted += line
		}
	}
	if !types.Comparable(named) {
		own += "_ func() // not comparable\n"
	}

	if promoted == "" {
		return fmt.Sprintf("type %s%s struct {\n%s}", name, parameters, own)
	}
	return fmt.Sprintf("type %[1]s%[2]s struct {\n%[4]spromoted_%[1]s%[3]s\n}\ntype promoted_%[1]s%[2]s struct {\n%[5]s}",
		name, parameters, arguments, own, promoted)
}

// fieldNames lists the exported fields of a struct and of all that it embeds, hidden or not.
func fieldNames(t types.Type, seen map[types.Type]bool) []string {
	if pointer, isPointer := t.Underlying().(*types.Pointer); isPointer {
		t = pointer.Elem()
	}
	structure, isStruct := t.Underlying().(*types.Struct)
	if !isStruct || seen[structure] {
		return nil
	}
	seen[structure] = true

	var names []string
	for field := range structure.Fields() {
		if field.Exported() {
			names = append(names, field.Name())
		}
		if field.Embedded() {
			names = append(names, fieldNames(field.Type(), seen)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// declareMethods declares promoted methods too, since declareStruct embeds nothing that has any.
func (f *flattener) declareMethods(receiver string, named *types.Named) string {
	var declarations string
	ofValue := types.NewMethodSet(named)
	for selection := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		method := selection.Obj().(*types.Func)
		if !method.Exported() {
			continue
		}
		star := "*"
		if ofValue.Lookup(nil, method.Name()) != nil {
			star = ""
		}
		declarations += fmt.Sprintf("\nfunc (%s%s) %s%s {}", star, receiver, method.Name(), f.signature(method))
	}
	return declarations
}
