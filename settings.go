package tatonne

import (
	"bytes"
	"hash/maphash"
	"sync"
	"weak"

	"github.com/tatonne/tatonne/internal/agent/pipeline"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
	"github.com/tatonne/tatonne/set"
)

// settings are all that follows from a [Config]. They never change, so like agents share them.
type settings struct {
	config         []byte // as JSON, with the defaults filled in
	created        []byte // the same before any change, or nil if there was none
	own            own
	size, patience int
	known          set.Set // or nil, if limits stand in for one
	pipeline       pipeline.Config

	// Of an agent with limits.
	plan        *safe.Plan
	id, sensors int
	neighbours  []int // nil outside a fleet
}

// first returns the description that the agent was created with.
func (s *settings) first() []byte {
	if s.created != nil {
		return s.created
	}
	return s.config
}

// start returns an agent that has not played yet.
func (s *settings) start() (a *Agent, err error) {
	a = &Agent{settings: s, action: make([]float64, s.size), open: unanswered{patience: s.patience}}
	stages := &s.pipeline
	if s.plan != nil {
		if a.member, err = s.plan.Member(s.id); err != nil {
			return nil, param.At("fleet", err)
		}
		stages, a.open.width = new(*stages), s.size
		stages.Members = []*safe.Member{a.member}
	}
	if s.neighbours != nil {
		a.incoming = new(safe.Message)
	}
	if a.stages, err = pipeline.New(stages); err != nil {
		return nil, param.At("learner", err)
	}
	if stages.MaxStep != nil {
		a.stages.Limit(nil, nil)
	}
	return a, nil
}

// moves returns the set in which the agent's learner moves.
func (a *Agent) moves() set.Set {
	if a.member != nil {
		return a.member.OptimisticSet()
	}
	return a.known
}

// recent holds settings by the hash of their description, for as long as an agent has them
// and no others take their place.
var recent struct {
	sync.Mutex
	slots [1024]weak.Pointer[settings]
}

var recentSeed = maphash.MakeSeed()

func slot(config []byte) *weak.Pointer[settings] {
	return &recent.slots[maphash.Bytes(recentSeed, config)%uint64(len(recent.slots))]
}

// shared returns the settings that another agent was created with, or nil.
func shared(config []byte, o own) *settings {
	place := slot(config)
	recent.Lock()
	s := place.Value()
	recent.Unlock()
	if s == nil || o.given() || !bytes.Equal(s.config, config) {
		return nil
	}
	return s
}

// share returns equal settings that are in use, or else offers these to later agents.
func (s *settings) share() *settings {
	if other := shared(s.config, s.own); other != nil {
		return other
	}
	if place := slot(s.config); !s.own.given() {
		recent.Lock()
		defer recent.Unlock()
		*place = weak.Make(s)
	}
	return s
}
