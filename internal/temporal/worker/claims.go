package worker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/intake"
	"github.com/fleet/fleet/internal/journal"
	"github.com/fleet/fleet/internal/temporal/flow"
	"github.com/fleet/fleet/internal/temporal/items"
)

// claims are a run's stages.Claims. The items' data stays on this worker, so a step that is repeated on another lists them again.
type claims struct {
	ctx  context.Context
	book items.Book
	run  string
	held sync.Map // by step
}

func (c *claims) Claim(claim journal.Claim) error {
	offers, err := c.book.Claim(c.ctx, c.run, claim)
	var data []value.Value
	for _, offer := range offers {
		data = append(data, offer.Data)
	}
	c.held.Store(claim.Step, data)
	return err
}

func (c *claims) Claimed(step string) ([]value.Value, error) {
	held, _ := c.held.Load(step)
	data, _ := held.([]value.Value)
	return append([]value.Value{}, data...), nil
}

func (*claims) Inherit(journal.Claim) error { return errors.New("a run on Temporal is never a fork") }

// settle makes each item that an ended run holds done or free, by the same fold as on one computer.
func (w *Worker) settle(ctx context.Context, record flow.Record) (flow.Answer, error) {
	return w.answer(ctx, flow.Pair{}, func(g *guest, _ *flow.Answer) error {
		held, err := g.claims.book.Items(ctx)
		held = slices.DeleteFunc(held, func(item journal.Item) bool { return item.State != journal.Claimed || item.Run != g.spec.Run })
		if len(held) == 0 {
			return err
		}
		ledger, err := g.fold(record)
		if err == nil {
			held, err = ledger.Settle(held)
		}
		if err != nil {
			return err
		}
		return g.claims.book.Settle(ctx, held)
	})
}

func (g *guest) fold(record flow.Record) (*intake.Ledger, error) {
	p, err := g.spec.Plan(g.values, record.Policy)
	if err != nil {
		return nil, err
	}
	m := machine.New(p)
	ledger := intake.NewLedger(m, g.values)
	for _, segment := range record.Segments {
		parcels, err := segment.From(g.values, 0)
		for i := 0; i < len(parcels) && err == nil; i++ {
			var e flow.Entry
			if err = parcels[i].Unpack(g.values, &e); err == nil && e.Event != nil {
				ledger.Observe(*e.Event)
				_, err = m.Apply(*e.Event)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return ledger, nil
}
