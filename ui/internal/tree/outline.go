package tree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ecsmap/ecsmap/model"
)

// Outline is what the user has done to the trees: what is open, filtered and in which order.
// It goes by keys, so it carries over from one forest to the next.
type Outline struct {
	Filter       string
	ProblemsOnly bool

	opened   map[Key]bool
	filtered map[Key]bool // opened or closed under the present filter, which opens rows by itself
	peeked   map[Key]bool
	rank     map[Key]int // 0 for a row with no fault
}

// NewOutline returns the outline that a session starts with.
func NewOutline() *Outline {
	return &Outline{opened: map[Key]bool{}, filtered: map[Key]bool{}, peeked: map[Key]bool{}}
}

// SetFilter keeps only the rows that have each of the words, on themselves or on the way to them.
func (o *Outline) SetFilter(filter string) {
	o.Filter = filter
	clear(o.filtered)
}

// SetOpen opens or closes a row.
func (o *Outline) SetOpen(n *Node, open bool) {
	o.opened[n.Key] = open
	o.filtered[n.Key] = open
	delete(o.peeked, n.Key)
}

// Reveal opens the way to a row.
func (o *Outline) Reveal(n *Node) {
	for n = n.Parent; n != nil; n = n.Parent {
		o.SetOpen(n, true)
	}
}

// Peek opens a row and the way to it, until the next Peek.
func (o *Outline) Peek(n *Node) {
	clear(o.peeked)
	for ; n != nil; n = n.Parent {
		o.peeked[n.Key] = true
		delete(o.filtered, n.Key)
	}
}

func (o *Outline) isOpen(n *Node) bool {
	if open, chosen := o.opened[n.Key]; chosen && !o.peeked[n.Key] {
		return open
	}
	return n.open || o.peeked[n.Key]
}

// Rank puts the worst accounts, clusters, services and balancers first. The order then holds,
// whatever becomes of them, until the next Rank.
func (o *Outline) Rank(f *Forest) {
	o.rank = map[Key]int{}
	weights := make(map[*Problem]int, len(f.Problems))
	for i, problem := range f.Problems {
		weights[problem] = len(f.Problems) - i
	}
	var visit func(n *Node)
	visit = func(n *Node) {
		for _, child := range n.children {
			ranked := child.Role == AccountRow || child.Role == Resource && slices.Contains(rankedKinds, child.Kind)
			if ranked && child.Verdict.Faulty() && len(child.Causes) > 0 {
				o.rank[child.Key] = int(child.Verdict)*len(weights) + weights[child.Diagnosis.ProblemOf(child.Causes[0])]
				visit(child)
			}
		}
	}
	for _, top := range f.tops {
		visit(top)
	}
}

var rankedKinds = []model.ResourceKind{model.KindCluster, model.KindService, model.KindBalancer}

func (o *Outline) ordered(n *Node) []*Node {
	children := n.Children()
	if _, faulty := o.rank[n.Key]; !faulty && n.Depth >= 0 {
		return children
	}
	return slices.SortedStableFunc(slices.Values(children), func(a, b *Node) int {
		return cmp.Compare(o.rank[b.Key], o.rank[a.Key])
	})
}

// Shown is a row of the list.
type Shown struct {
	*Node
	Open bool
	// Matches is false on a row that a filter shows only for the sake of those beneath it.
	Matches bool
}

// Rows lists what is visible beneath a top. Problems-only does not hide the rows on the pinned
// path, so that a problem being watched can be seen to turn green.
func (o *Outline) Rows(top *Node, pinned []Key) []Shown {
	walk := walk{Outline: o, pinned: pinned}
	walk.children(top, strings.Fields(strings.ToLower(o.Filter)), o.ProblemsOnly)
	return walk.rows
}

type walk struct {
	*Outline
	pinned []Key
	rows   []Shown
}

// children adds the rows beneath a node, of which each must account for the words that are left.
func (w *walk) children(n *Node, words []string, problemsOnly bool) {
	for _, child := range w.ordered(n) {
		if problemsOnly && child.Verdict < Unknown && !slices.Contains(w.pinned, child.Key) {
			continue
		}
		// Beneath a service, what is healthy helps to explain what is not.
		w.row(child, child.unmatched(words), problemsOnly && child.Service == nil && child.Group == "")
	}
}

func (w *walk) row(n *Node, words []string, problemsOnly bool) {
	at := len(w.rows)
	w.rows = append(w.rows, Shown{Node: n, Matches: len(words) == 0})
	if len(words) == 0 {
		if n.Branches() && w.isOpen(n) {
			w.rows[at].Open = true
			w.children(n, nil, problemsOnly)
		}
		return
	}
	if n.mayHold(words[0]) {
		w.children(n, words, problemsOnly)
	}
	open, chosen := w.filtered[n.Key]
	switch {
	case len(w.rows) == at+1:
		w.rows = w.rows[:at]
	case chosen && !open:
		w.rows = w.rows[:at+1]
	default:
		w.rows[at].Open = true
	}
}
