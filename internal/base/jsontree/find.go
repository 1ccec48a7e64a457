package jsontree

import (
	"slices"
	"strings"
)

// The methods in this file read an object whose field names are only guessed. Each takes the likely
// names, best first. Case and underscores do not count, and a name may be a path, as in "amount.value".
// All are safe on a nil node.

// Field returns the first of the named members that is a number, a boolean or a string with something in it.
func (n *Node) Field(names ...string) string {
	return n.first(names, func(member *Node) bool { return member.Text != "" }).Scalar()
}

// Find is Field for a member that may also be an object or an array. It returns nil if there is none.
func (n *Node) Find(names ...string) *Node {
	return n.first(names, func(member *Node) bool { return member.Text != "" || member.Kind.IsContainer() })
}

// Member is Find that falls back on a member that is present but empty or null.
func (n *Node) Member(names ...string) *Node {
	filled := n.first(names, func(member *Node) bool { return member.Text != "" || len(member.Children) > 0 })
	if filled != nil {
		return filled
	}
	return n.first(names, func(*Node) bool { return true })
}

// Record returns the object that holds an answer's fields: the innermost
// of the named wrappers, "data" and "result", or else n itself.
func (n *Node) Record(wrappers ...string) *Node {
	names := slices.Concat(wrappers, []string{"data", "result"})
	inner := n.first(names, func(member *Node) bool { return member.Kind == Object })
	if inner == nil {
		return n
	}
	return inner.Record(wrappers...)
}

func (n *Node) first(names []string, wanted func(*Node) bool) *Node {
	if n == nil || n.Kind != Object {
		return nil
	}
	for _, name := range names {
		// The name as given outranks its other spellings.
		if exact := n.Get(name); exact != nil && wanted(exact) {
			return exact
		}
		name, rest, nested := strings.Cut(name, ".")
		for _, member := range n.Children {
			if !SameKey(member.Key, name) {
				continue
			}
			if nested {
				member = member.first([]string{rest}, wanted)
			}
			if member != nil && wanted(member) {
				return member
			}
		}
	}
	return nil
}

// SameKey compares field names, whether they are in snake case or camel case.
func SameKey(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}
