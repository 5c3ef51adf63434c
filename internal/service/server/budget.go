package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/store"
	"github.com/tatonne/tatonne/internal/system/memory"
	"github.com/tatonne/tatonne/safe"
)

// A budget divides the server's memory, so that whatever it admits can be played,
// checkpointed and loaded again: Go cannot recover from running out.
type budget struct {
	cache    int  // for agents that are not in use
	requests pool // for reading bodies
	builds   pool // for new agents, until they are stored
	agents   pool // for agents while they act and are stored

	mu       sync.Mutex
	state    float64 // for snapshots
	measured time.Time
}

// The shares of the capacity. That of the state is needed twice: a checkpoint holds
// on to snapshots that have since been replaced.
const (
	cacheShare, requestShare, buildShare, agentShare, stateShare = 1.0 / 16, 1.0 / 10, 1.0 / 10, 1.0 / 3, 1.0 / 5

	overhead    = 96 << 20 // of the embedded NATS server, and the store's buffers
	maxCached   = 64 << 20
	bytesPerKey = 128
	// workPerByte is what an operation takes for each byte of a snapshot: the agent, its next
	// snapshot, and the patch, commit and value that are made of that.
	workPerByte = 6
	// buildingPerByte is what a new agent takes for each byte of its own, with its first snapshot and commit.
	buildingPerByte = 4
	// parsingPerByte is what the densest JSON takes, as a tree and as typed values.
	parsingPerByte = 24
)

// footprint estimates the memory of an agent.
func footprint(c *tatonne.Config) int64 {
	size := float64(max(c.Size, 0))
	bytes := 24 * 8 * size
	if rows := len(c.Set.Matrix); rows > 0 {
		bytes += 8 * size * (4*float64(rows) + 4*size)
	}
	if c.Limits != nil {
		bytes += safe.MemberBytes(int(size), c.Limits.Sensors(), 0)
	}
	return int64(bytes)
}

func capacity() float64 { return max(memory.Available()+memory.Heap()-overhead, overhead) }

func newBudget() *budget {
	all := min(capacity(), 1<<50)
	return &budget{
		cache:    int(min(all*cacheShare, maxCached)),
		requests: newPool(all * requestShare), builds: newPool(all * buildShare), agents: newPool(all * agentShare),
	}
}

// admit refuses a snapshot that would not fit in place of an old one. New agents are refused
// first, which leaves the others room for their unanswered rounds.
func (b *budget) admit(stats store.Stats, old, size int) error {
	state, agent := float64(stats.Bytes)+bytesPerKey*float64(stats.Keys)+float64(size-old), workPerByte*float64(size)
	if old == 0 {
		state, agent = state*4/3, agent*4/3
	}
	if room := float64(b.agents.size); agent > room {
		return &memory.Error{What: "playing the agent", Need: agent, Free: room}
	}
	if room := b.stateRoom(); state > room {
		return fmt.Errorf("%w; delete some, or answer their rounds", &memory.Error{What: "keeping the agents", Need: state, Free: room})
	}
	return nil
}

func wantsMemory(err error) bool {
	_, ok := errors.AsType[*memory.Error](err)
	return ok
}

// stateRoom follows what other programs leave.
func (b *budget) stateRoom() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.measured) > time.Second {
		b.state, b.measured = capacity()*stateShare, time.Now()
	}
	return b.state
}

// A pool makes work wait until there is memory for it.
type pool struct {
	size int64
	free *semaphore.Weighted
}

func newPool(bytes float64) pool { return pool{int64(bytes), semaphore.NewWeighted(int64(bytes))} }

// smallWork is about what a request takes anyway, and is not counted.
const smallWork = 64 << 10

// take returns what gives the bytes back. Work larger than the pool runs alone.
func (p pool) take(ctx context.Context, bytes int64) (release func(), err error) {
	if bytes <= smallWork {
		return func() {}, nil
	}
	weight := min(bytes, p.size)
	if err := p.free.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { p.free.Release(weight) }, nil
}
