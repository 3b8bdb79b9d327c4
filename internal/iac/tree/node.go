// Package tree parses JSON and YAML into one kind of value, which can also stand for what a file
// leaves open. Every method accepts a nil Node, which is a value that is absent or null.
package tree

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

// Kind is the shape of a value.
type Kind uint8

// The kinds. Parsers give only the first three.
const (
	Scalar  Kind = iota + 1 // a string, number or boolean: templates mix them freely
	List                    // Items
	Map                     // Keys and Items, side by side
	Ref                     // Text is the id of a resource that the files declare
	Unknown                 // Text says what it stands for; Items are the Refs that it may come from
)

// Node is a value.
type Node struct {
	Kind Kind
	// Outside marks an Unknown that is supplied from elsewhere, so is none of the file's own resources.
	Outside bool
	// Quoted marks a Scalar that JSON gave as a string.
	Quoted bool
	// Line is set on maps: that of the key that holds it, or else its own.
	Line  int32
	Text  string
	Keys  []string
	Items []*Node
}

// NewScalar returns a known value.
func NewScalar(text string) *Node { return &Node{Kind: Scalar, Text: text} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewRef returns a reference to a declared resource.
func NewRef(id model.ID) *Node { return &Node{Kind: Ref, Text: string(id)} }

// NewUnknown returns a value that the file does not settle.
func NewUnknown(what string) *Node { return &Node{Kind: Unknown, Text: what} }

// Is reports whether the node is present and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Open reports whether the node is present but has no value yet.
func (n *Node) Open() bool { return n.Is(Unknown) || n.Is(Ref) }

// Field returns the member of a map that has exactly this key.
func (n *Node) Field(key string) *Node {
	if n.Is(Map) {
		if i := slices.Index(n.Keys, key); i >= 0 {
			return n.Items[i]
		}
	}
	return nil
}

// Set adds, replaces or, given nil, removes a member of a map.
func (n *Node) Set(key string, value *Node) {
	switch i := slices.Index(n.Keys, key); {
	case i >= 0 && value == nil:
		n.Keys, n.Items = slices.Delete(n.Keys, i, i+1), slices.Delete(n.Items, i, i+1)
	case i >= 0:
		n.Items[i] = value
	case value != nil:
		n.Keys, n.Items = append(n.Keys, key), append(n.Items, value)
	}
}

// Members yields a map's keys and values in the file's order.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n.Is(Map) && i < len(n.Keys); i++ {
			if !yield(n.Keys[i], n.Items[i]) {
				return
			}
		}
	}
}

// Index copies a map for quick look-up.
func (n *Node) Index() map[string]*Node { return maps.Collect(n.Members()) }

// At returns an item of a list.
func (n *Node) At(i int) *Node {
	if n.Is(List) && i >= 0 && i < len(n.Items) {
		return n.Items[i]
	}
	return nil
}

// Get returns the value at the first of the dotted paths that has one. It reads every dialect alike:
// case and underscores are ignored, a list on the way stands for its first block, and an empty
// string or list is absent. Everything inside an unknown value is that unknown value.
func (n *Node) Get(paths ...string) *Node {
	for _, path := range paths {
		found := n
		for key := range strings.SplitSeq(path, ".") {
			found = found.step(key)
		}
		if !found.blank() {
			return found
		}
	}
	return nil
}

func (n *Node) step(key string) *Node {
	if n.Is(List) {
		n = n.At(0)
	}
	if n.Is(Unknown) {
		return n
	}
	for name, value := range n.Members() {
		if sameName(name, key) {
			return value
		}
	}
	return nil
}

func (n *Node) blank() bool {
	return n == nil || n.Kind == Scalar && n.Text == "" || n.Kind == List && len(n.Items) == 0
}

func sameName(a, b string) bool {
	const lowerCase = 0x20
	for {
		a, b = strings.TrimPrefix(a, "_"), strings.TrimPrefix(b, "_")
		if a == "" || b == "" || a[0]|lowerCase != b[0]|lowerCase {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

// Each returns the items of a list, without nulls. Any other value is a list of itself.
func (n *Node) Each() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind != List:
		return []*Node{n}
	case slices.Contains(n.Items, nil):
		return slices.DeleteFunc(slices.Clone(n.Items), func(item *Node) bool { return item == nil })
	}
	return n.Items
}

// Settled reports whether nothing in the value is unknown. References count as settled.
func (n *Node) Settled() bool {
	return n == nil || n.Kind != Unknown && !slices.ContainsFunc(n.Items, func(item *Node) bool { return !item.Settled() })
}

// Raw returns a scalar as it was written, and "" for anything else.
func (n *Node) Raw() string {
	if n.Is(Scalar) {
		return n.Text
	}
	return ""
}

// String returns a scalar made safe to show, and "" for anything else.
func (n *Node) String() string { return model.Clean(n.Raw()) }

// Or is String with a default for an absent value. An unknown value is still "".
func (n *Node) Or(fallback string) string {
	if n == nil {
		return fallback
	}
	return n.String()
}

// Strings returns the known items of a list.
func (n *Node) Strings() []string {
	var texts []string
	for _, item := range n.Each() {
		if item.Is(Scalar) {
			texts = append(texts, item.String())
		}
	}
	return texts
}

// Number returns a whole number, however it is spelled, and whether the value is one.
func (n *Node) Number() (int, bool) {
	const largest = 1 << 31
	value, err := strconv.ParseFloat(strings.TrimSpace(n.Raw()), 64)
	if err != nil || !(value > -largest && value < largest) {
		return 0, false
	}
	return int(value), true
}

// Int returns a number, and 0 for anything else.
func (n *Node) Int() int {
	value, _ := n.Number()
	return value
}

// IntOr is Int with a default for an absent value. An unknown value is still 0.
func (n *Node) IntOr(fallback int) int {
	if n == nil {
		return fallback
	}
	return n.Int()
}

// True reports whether the value is known to be true.
func (n *Node) True() bool { return strings.EqualFold(n.Raw(), "true") }

// False reports whether the value is known to be false.
func (n *Node) False() bool { return strings.EqualFold(n.Raw(), "false") }
