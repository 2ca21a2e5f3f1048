package chartvalues

import "slices"

// value is what an expression may stand for, as far as the chart's values go. It is empty for a text or a number.
type value []source

// source is a *name or a *collection.
type source interface {
	field(key string) value
	// members is what a loop, or a key that is computed, may reach.
	members() value
	// useWhole is for a use that we do not follow. Any key in it may be read.
	useWhole()
}

func (v value) field(key string) value {
	return v.each(func(s source) value { return s.field(key) })
}

func (v value) members() value { return v.each(source.members) }

func (v value) useWhole() {
	for _, s := range v {
		s.useWhole()
	}
}

func (v value) each(step func(source) value) value {
	var reached value
	for _, s := range v {
		reached = union(reached, step(s))
	}
	return reached
}

func union(values ...value) value {
	var all value
	for _, s := range slices.Concat(values...) {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

func (n *name) field(key string) value {
	switch key {
	case "AsMap":
		return value{n}
	case "Table", "PathValue", "YAML":
		n.useWhole() // these too are methods of Helm's type for values
	}
	return value{n.child(key)}
}

func (n *name) members() value {
	if n.anyChild == nil {
		n.anyChild = &name{}
	}
	return value{n.anyChild}
}

func (n *name) useWhole() { n.isFree = true }

// collection is a dict or a list that a template has made, or a chart's context.
type collection struct {
	fields map[string]value
	// items have no key that we know.
	items value

	isContext bool
	// isSettled says that useWhole has nothing to do.
	isSettled bool
}

func (c *collection) field(key string) value { return union(c.fields[key], c.items) }

func (c *collection) members() value {
	all := c.items
	for _, field := range c.fields {
		all = union(all, field)
	}
	return all
}

func (c *collection) useWhole() {
	if !c.isSettled {
		c.isSettled = true
		c.members().useWhole()
	}
}

// asGuess is for a template that may expect something else than a context. That it uses its "." whole then means nothing.
func (c *collection) asGuess() value {
	return value{&collection{fields: c.fields, isSettled: true}}
}
