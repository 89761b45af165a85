package definitions

import "sync"

// A stack is every file of one kind, read but not yet parsed. Files that may lay claim to
// the same name or command are in one group, so a lookup need parse only that group.
type stack struct {
	all    func() *shelf
	groups map[string]func() *shelf // by each word that may be claimed
}

// about returns a shelf with all that bears on a name or a command.
func (s *stack) about(word string) *shelf {
	if group := s.groups[word]; group != nil {
		return group()
	}
	return s.all() // which knows what might have been meant
}

func (c *Catalog) newStack(kind Kind, entries []*entry) *stack {
	leaders, members := group(entries)
	shelves := make([]func() *shelf, 0, len(members))
	led := make(map[*entry]func() *shelf, len(members))
	for leader, group := range members {
		led[leader] = sync.OnceValue(func() *shelf { return c.finish(kind, group) })
		shelves = append(shelves, led[leader])
	}
	s := &stack{groups: make(map[string]func() *shelf, len(leaders))}
	for word, leader := range leaders {
		s.groups[word] = led[leader]
	}
	s.all = sync.OnceValue(func() *shelf {
		inParallel(shelves, func(shelf func() *shelf) *shelf { return shelf() })
		return c.newShelf(kind, entries)
	})
	return s
}

// group joins the entries that share a word, in order, under one of them. If
// any might claim anything, they are all one group, and there are no words.
func group(entries []*entry) (leaders map[string]*entry, members map[*entry][]*entry) {
	leaders, members = make(map[string]*entry, len(entries)), make(map[*entry][]*entry, len(entries))
	follows := map[*entry]*entry{}
	leaderOf := func(e *entry) *entry {
		for ; follows[e] != nil; e = follows[e] {
			if next := follows[follows[e]]; next != nil {
				follows[e] = next
			}
		}
		return e
	}
	for _, e := range entries {
		if e.words == nil {
			return nil, map[*entry][]*entry{e: entries}
		}
		for _, word := range e.words {
			if first := leaders[word]; first == nil {
				leaders[word] = e
			} else if theirs, ours := leaderOf(first), leaderOf(e); theirs != ours {
				follows[ours] = theirs
			}
		}
	}
	for word, e := range leaders {
		leaders[word] = leaderOf(e)
	}
	for _, e := range entries {
		members[leaderOf(e)] = append(members[leaderOf(e)], e)
	}
	return leaders, members
}
