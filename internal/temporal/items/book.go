package items

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleet/fleet/internal/journal"
)

// claimsAtOnce keeps an update small.
const claimsAtOnce = 500

// A Book is the work items of one project.
type Book struct {
	keeper[table, change, []string]
}

// Book returns the project's work items.
func (p Project) Book() Book { return Book{keeper[table, change, []string]{p, itemsWorkflow}} }

// current is read, after it has freed the items of runs that were ended from outside fleet.
func (b Book) current(ctx context.Context) (table, error) {
	t, err := b.read(ctx)
	var freed []entry
	over := map[string]bool{}
	for _, e := range t {
		if e.State != journal.Claimed {
			continue
		} else if _, asked := over[e.Run]; !asked {
			described, err := b.open(ctx, e.Run)
			if over[e.Run] = described == nil; err != nil {
				return nil, err
			}
		}
		if e.State = journal.Free; over[e.Run] {
			freed = append(freed, e)
		}
	}
	if len(freed) == 0 {
		return t, err
	} else if _, err := b.change(ctx, change{Settle: freed}); err != nil {
		return nil, err
	}
	return b.read(ctx)
}

// Claim gives a step of a run the offers that it may have. Those that it holds already are among them.
func (b Book) Claim(ctx context.Context, run string, c journal.Claim) (given []journal.Offer, err error) {
	t, err := b.current(ctx)
	if err != nil {
		return nil, err
	}
	var wanted []entry
	places, offers := t.places(), map[string]journal.Offer{}
	for _, offer := range c.Offers {
		e := entry{Source: c.Source, Key: offer.Key, Run: run, Step: c.Step}
		_, again := offers[e.Key]
		if i, known := places[e.id()]; !again && (!known || t[i].isOpenTo(e, c.MaxFailures)) {
			wanted, offers[e.Key] = append(wanted, e), offer
		}
	}
	for len(wanted) > 0 && len(given) < c.Limit { // another run may be first to any of them
		n := min(len(wanted), c.Limit-len(given), claimsAtOnce)
		keys, err := b.change(ctx, change{Claim: wanted[:n], MaxFailures: c.MaxFailures})
		if wanted = wanted[n:]; err != nil {
			return nil, err
		}
		for _, key := range keys {
			given = append(given, offers[key])
		}
	}
	return given, nil
}

// Items returns those that are claimed, are done, or have failed, in the journal's order.
func (b Book) Items(ctx context.Context) ([]journal.Item, error) {
	t, err := b.current(ctx)
	list := make([]journal.Item, len(t))
	for i, e := range t {
		list[i] = journal.Item(e)
	}
	slices.SortFunc(list, func(a, b journal.Item) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), len(a.Key)-len(b.Key), cmp.Compare(a.Key, b.Key))
	})
	return list, err
}

// Settle ends claims, giving each item its State and Failures.
func (b Book) Settle(ctx context.Context, items []journal.Item) error {
	_, err := b.change(ctx, change{Settle: entries(items)})
	return err
}

// Forget makes items as new, unless they are claimed.
func (b Book) Forget(ctx context.Context, items []journal.Item) error {
	_, err := b.change(ctx, change{Forget: entries(items)})
	return err
}

func entries(items []journal.Item) (list []entry) {
	for _, item := range items {
		list = append(list, entry(item))
	}
	return list
}
