package mongodb

import (
	"context"
	"slices"
)

// patience is how often a batch in which every request is a suspect runs again whole.
// Most rivals commit within that time, and scattering the batch would make more of them.
const patience = 4

// laneID is zero for the lane in which every request starts. Any other lane is for the
// requests that need one record, or for one call alone.
type laneID struct {
	need  Need
	alone any
}

// lane is a queue of calls that one goroutine commits, a batch at a time.
type lane[Request, Result any] struct {
	id    laneID
	queue []*call[Request, Result]
	// contended says that the lane's record has been found in another transaction's hands,
	// and held that no batch has had it since.
	contended, held bool
}

// firstLane spares the common lane a conflict that is known to await the call. The
// caller has the mutex.
func (b *Batcher[Request, Result]) firstLane(c *call[Request, Result]) (id laneID) {
	for _, need := range c.needs {
		switch l := b.lanes[laneID{need: need}]; {
		case l == nil:
		case l.held:
			c.cause = heldError{[]Need{need}, ErrContended}
			return l.id
		case l.contended && id == laneID{}:
			id = l.id
		}
	}
	return id
}

// freed notes that a batch of the lane got past its record.
func (b *Batcher[Request, Result]) freed(l *lane[Request, Result]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	l.held = false
}

// join queues a call. The caller has the mutex, and must drain a lane that was idle.
func (b *Batcher[Request, Result]) join(id laneID, c *call[Request, Result]) (l *lane[Request, Result], idle bool) {
	if l = b.lanes[id]; l == nil {
		l, idle = &lane[Request, Result]{id: id}, true
		b.lanes[id] = l
	}
	l.queue = append(l.queue, c)
	return l, idle
}

// next takes the calls that still have a caller, or closes the lane if none has.
func (b *Batcher[Request, Result]) next(l *lane[Request, Result]) (batch []*call[Request, Result]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; len(l.queue) > 0 && len(batch) < b.maxBatch; l.queue = l.queue[1:] {
		if l.queue[0].ctx.Err() == nil {
			batch = append(batch, l.queue[0])
		}
	}
	if batch == nil {
		delete(b.lanes, l.id)
	}
	return batch
}

func (b *Batcher[Request, Result]) closeIfEmpty(l *lane[Request, Result]) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(l.queue) == 0 {
		delete(b.lanes, l.id)
	}
	return len(l.queue) == 0
}

// backOff waits if the lane's first call keeps failing.
func (b *Batcher[Request, Result]) backOff(l *lane[Request, Result]) {
	conflicts := 0
	b.mu.Lock()
	if len(l.queue) > 0 {
		conflicts = l.queue[0].conflicts
	}
	b.mu.Unlock()
	if conflicts > 1 {
		_ = Backoff(context.Background(), conflicts-2)
	}
}

// regroup queues a batch again after a conflict. A call that needs a suspect goes to that
// record's lane, and the others stay. If none needs any, each goes on alone.
func (b *Batcher[Request, Result]) regroup(from *lane[Request, Result], batch []*call[Request, Result], suspects []Need) {
	b.mu.Lock()
	defer b.mu.Unlock()
	to, accused := make([]laneID, len(batch)), 0
	needed := slices.DeleteFunc(slices.Clone(suspects), func(need Need) bool {
		return !slices.ContainsFunc(batch, func(c *call[Request, Result]) bool { return slices.Contains(c.needs, need) })
	})
	for i, c := range batch {
		to[i], c.cause = from.id, nil
		if need, found := c.suspect(needed, from.id.need); found {
			to[i], accused = laneID{need: need}, accused+1
			c.conflicts, c.cause = c.conflicts+1, heldError{[]Need{need}, ErrContended}
		}
	}
	patient := accused == len(batch) && len(needed) > 1 && batch[0].conflicts <= patience
	var staying []*call[Request, Result]
	for i, c := range batch {
		if accused == 0 {
			to[i], c.conflicts, c.cause = laneID{alone: c}, c.conflicts+1, heldError{suspects, ErrContended}
		}
		l := from
		if patient || to[i] == from.id {
			staying = append(staying, c)
		} else {
			var idle bool
			if l, idle = b.join(to[i], c); idle {
				go b.drain(l)
			}
		}
		if len(needed) == 1 && l.id.need == needed[0] {
			l.contended, l.held = true, true
		}
	}
	from.queue = append(staying, from.queue...)
}

// suspect returns the first of the call's needs that is among the suspects. The one whose
// lane it is in comes last, since that lane has just failed it.
func (c *call[Request, Result]) suspect(suspects []Need, tried Need) (Need, bool) {
	for _, need := range c.needs {
		if need != tried && slices.Contains(suspects, need) {
			return need, true
		}
	}
	return tried, slices.Contains(suspects, tried)
}
