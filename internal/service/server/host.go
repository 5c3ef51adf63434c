package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/store"
	"github.com/tatonne/tatonne/internal/system/memory"
)

// A host runs operations on agents whose snapshots are in a store. The store is
// the truth; an Agent in memory is a cache of it.
type host struct {
	store   *store.Store
	budget  *budget
	log     *slog.Logger
	buffers memory.Buffers // for snapshots

	mu     sync.Mutex
	busy   map[string][]*call // for each agent with calls running, those that wait
	cache  map[string]*live   // agents with none running
	cached int                // their weight
}

// An operation reads or changes an agent. If it returns an error it has changed
// nothing. It may run again, on a newer state, so it has no other lasting effect.
type operation func(*live) error

// live is an agent in memory.
type live struct {
	agent *tatonne.Agent // nil if there is none of this name
	fleet *tatonne.Fleet // without its graph
	edges int            // about how many that has
	bytes int            // the footprint, if the snapshot may understate it
	saved []byte         // the agent's snapshot, as the store holds it
}

func (l *live) set(agent *tatonne.Agent) {
	l.agent = agent
	if degree := len(agent.Neighbours()); degree > 0 {
		f := agent.Config().Fleet
		l.fleet, l.edges = &tatonne.Fleet{Name: f.Name, ID: f.ID}, f.Agents*degree
	}
}

// smallSnapshot is the size up to which an agent holds no matrix that matters.
const smallSnapshot = 8192

func (l *live) weight() int { return 1024 + max(3*len(l.saved), l.bytes+len(l.saved)) + 32*l.edges }

var errUnreadable = errors.New("the stored agent cannot be read")

type call struct {
	operation operation
	err       error
	done      sync.WaitGroup
}

func newHost(s *store.Store, log *slog.Logger) *host {
	return &host{store: s, budget: newBudget(), log: log, busy: map[string][]*call{}, cache: map[string]*live{}}
}

// do runs an operation, and returns when what it saw and did is durable.
func (h *host) do(name string, op operation) error {
	c := &call{operation: op}
	h.mu.Lock()
	if waiting, busy := h.busy[name]; busy {
		c.done.Add(1)
		h.busy[name] = append(waiting, c)
		h.mu.Unlock()
		c.done.Wait()
		return c.err
	}
	h.busy[name] = nil
	l := h.evict(name)
	h.mu.Unlock()

	h.run(name, l, []*call{c})
	if waiting := h.next(name, l); waiting != nil {
		go h.drain(name, l, waiting)
	}
	return c.err
}

// drain runs the calls that gather while an agent is busy, all of them in one
// write, so that one agent is not held to a request for each commit.
func (h *host) drain(name string, l *live, calls []*call) {
	for ; calls != nil; calls = h.next(name, l) {
		h.run(name, l, calls)
		for _, c := range calls {
			c.done.Done()
		}
	}
}

// next takes the calls that wait for an agent. If there are none, it is idle again.
func (h *host) next(name string, l *live) []*call {
	h.mu.Lock()
	defer h.mu.Unlock()
	if waiting := h.busy[name]; waiting != nil {
		h.busy[name] = nil
		return waiting
	}
	delete(h.busy, name)
	if l.agent == nil || l.weight() > h.budget.cache && h.budget.cache < maxCached {
		return nil
	}
	for other := range h.cache { // in no order, which is as good as any
		if h.cached+l.weight() <= h.budget.cache {
			break
		}
		h.evict(other)
	}
	h.cache[name], h.cached = l, h.cached+l.weight()
	return nil
}

// evict takes an agent out of the cache, or returns an empty place for it.
func (h *host) evict(name string) *live {
	l := h.cache[name]
	if l == nil {
		return new(live)
	}
	delete(h.cache, name)
	h.cached -= l.weight()
	return l
}

// retryOnConflict repeats a write for as long as it loses to other servers', within reason.
func retryOnConflict(write func() error) error {
	for start := time.Now(); ; {
		if err := write(); !errors.Is(err, store.ErrConflict) || time.Since(start) > 5*time.Second {
			return err
		}
	}
}

func (h *host) run(name string, l *live, calls []*call) {
	err := retryOnConflict(func() error { return h.try(name, l, calls) })
	if err == nil {
		return
	}
	for i, c := range calls {
		if c.err = err; (errors.Is(err, store.ErrFull) || wantsMemory(err)) && len(calls) > 1 {
			h.run(name, l, calls[i:i+1]) // a read needs no room
		}
	}
}

// try runs the calls on the agent as this server knows it, and stores the result
// unless another server has changed the agent since.
func (h *host) try(name string, l *live, calls []*call) (err error) {
	defer func() {
		if p := recover(); p != nil { // a fault in one agent must not stop the rest
			h.log.Error("an agent failed", "agent", name, "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("the agent failed: %v", p)
		}
		if err != nil {
			*l = live{}
		}
	}()
	release, _ := h.budget.agents.take(context.Background(), workPerByte*int64(len(h.store.Get(name).Value))) // it cannot fail
	defer release()
	entry := h.store.Get(name)
	if !bytes.Equal(entry.Value, l.saved) {
		if *l = (live{}); entry.Value != nil {
			agent, err := tatonne.Resume(entry.Value)
			if err != nil {
				return fmt.Errorf("%w: %w", errUnreadable, err)
			}
			l.set(agent)
		}
	}
	for _, c := range calls {
		c.err = c.operation(l)
	}
	buffer := h.buffers.Get()
	defer h.buffers.Put(buffer)
	if l.agent != nil {
		*buffer = l.agent.Snapshot(*buffer)
	}
	if len(*buffer) > len(entry.Value) {
		if err := h.budget.admit(h.store.Stats(), len(entry.Value), len(*buffer)); err != nil {
			return err
		}
	}
	if err := h.store.Swap(name, entry, *buffer); err != nil {
		return err
	}
	if l.saved = h.store.Get(name).Value; !bytes.Equal(l.saved, *buffer) {
		*l = live{} // another server has moved it on already
	} else if l.bytes == 0 && len(l.saved) > smallSnapshot {
		l.bytes = int(footprint(new(l.agent.Config())))
	}
	return nil
}
