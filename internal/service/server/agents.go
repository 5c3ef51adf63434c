package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/feedback"
	"github.com/tatonne/tatonne/safe"
)

// Named is the part of a request that names an agent. It is exported because
// huma fills in no other embedded struct.
type Named struct {
	Name string `path:"name" maxLength:"128" pattern:"^[A-Za-z0-9_][A-Za-z0-9_.:@-]*$" patternDescription:"letters, digits and _ . : @ -"`
}

type reply[T any] struct{ Body T }

// State is what the server says of an agent.
type State struct {
	Name string `json:"name"`
	tatonne.Status
}

// with runs an operation on an agent that must exist.
func (s *Server) with(name string, op operation) error {
	return s.do(name, func(l *live) error {
		if l.agent == nil {
			return fmt.Errorf("%w %q; create it with PUT", errNoAgent, name)
		}
		return op(l)
	})
}

type createRequest struct {
	Named
	Body tatonne.Config
}

func (s *Server) create(ctx context.Context, in *createRequest) (*reply[State], error) {
	config := in.Body
	if err := checkLimits(&config); err != nil {
		return nil, err
	}
	if config.Seed == 0 && config.Feedback.Kind == feedback.Payoff {
		// Agents must probe differently, and a repeated request must mean the same.
		hash := fnv.New64a()
		hash.Write([]byte(in.Name))
		config.Seed = hash.Sum64() | 1
	}
	release, err := s.host.budget.builds.take(ctx, buildingPerByte*footprint(&config))
	if err != nil {
		return nil, err
	}
	defer release()
	fresh, err := tatonne.NewContext(ctx, config)
	if err != nil {
		return nil, err
	}
	wanted, err := json.Marshal(fresh.Config())
	if err != nil {
		return nil, err
	}
	if f := config.Fleet; f != nil && s.store.Get(in.Name).Value == nil {
		if other := s.gossip.holder(f); other != "" && other != in.Name {
			return nil, fmt.Errorf("%w: agent %q is member %d of %q; delete it, or choose another id", errTaken, other, f.ID, f.Name)
		}
	}
	var reservation reservation
	defer reservation.release()
	out := &reply[State]{State{Name: in.Name}}
	return out, s.host.do(in.Name, func(l *live) (err error) {
		if l.agent == nil {
			// A client that gave up may since have created and deleted the agent elsewhere.
			if err = cmp.Or(ctx.Err(), reservation.reserve(s)); err == nil && fresh == nil {
				fresh, err = tatonne.NewContext(ctx, config) // an attempt that failed has used the first
			}
			if err != nil {
				return err
			}
			l.set(fresh)
			fresh = nil
		} else if !describes(wanted, l.agent.Config()) && !describes(wanted, l.agent.Created()) {
			return fmt.Errorf("%w; delete %q first, or choose another name", errDiffers, in.Name)
		}
		out.Body.Status = l.agent.Status()
		s.listen(in.Name, l)
		return nil
	})
}

func describes(wanted []byte, c tatonne.Config) bool {
	found, _ := json.Marshal(c)
	return bytes.Equal(found, wanted)
}

// listen returns the inbox of a fleet member, or nil.
func (s *Server) listen(name string, l *live) *inbox {
	if l.fleet == nil {
		return nil
	}
	in, err := s.gossip.inbox(name, l)
	if err != nil {
		s.config.Log.Warn("a fleet member cannot hear its neighbours", "agent", name, "error", err)
	}
	return in
}

// holds reports whether an agent exists, and is that member of that fleet.
func (s *Server) holds(name string, member tatonne.Fleet) (holds bool) {
	err := s.with(name, func(l *live) error {
		holds = l.fleet != nil && l.fleet.Name == member.Name && l.fleet.ID == member.ID
		return nil
	})
	return holds && err == nil
}

// Play is an agent's action in one round.
type Play struct {
	Round  int       `json:"round" doc:"counted from 0; quote it in the feedback"`
	Action []float64 `json:"action" nullable:"false"`
}

// Bounds hold for one round.
type Bounds struct {
	Lower []*float64 `json:"lower,omitempty" minItems:"1" doc:"the least that each coordinate may be; null for none"`
	Upper []*float64 `json:"upper,omitempty" minItems:"1" doc:"the most that each coordinate may be; null for none"`
}

type actRequest struct {
	Named
	Body *Bounds
}

func (s *Server) act(_ context.Context, in *actRequest) (*reply[Play], error) {
	out, bounds := new(reply[Play]), cmp.Or(in.Body, new(Bounds))
	lower, upper := safe.Unbounded(bounds.Lower, -1), safe.Unbounded(bounds.Upper, 1)
	var tell func()
	err := s.with(in.Name, func(l *live) (err error) {
		tell = s.exchange(in.Name, l)
		out.Body.Round, out.Body.Action, err = l.agent.ActWithin(nil, lower, upper)
		return err
	})
	if err == nil && tell != nil {
		tell() // only now: neighbours must never learn of a state that was not kept
	}
	return out, err
}

// exchange gives a fleet member its neighbours' messages, and returns what sends its own.
func (s *Server) exchange(name string, l *live) (tell func()) {
	in := s.listen(name, l)
	if in == nil {
		return nil
	}
	for _, message := range in.take() {
		outcome := "accepted"
		if err := l.agent.Receive(message); err != nil {
			outcome = "refused"
			s.config.Log.Debug("a fleet message was refused", "agent", name, "error", err)
		}
		s.metrics.messages.WithLabelValues(outcome).Inc()
	}
	fleet, message := l.fleet, l.agent.Send(nil)
	return func() { s.gossip.send(fleet, in.neighbours, message) }
}

// Feedback is what became known about one round's action.
type Feedback struct {
	Round  int       `json:"round"`
	Action []float64 `json:"action,omitempty" doc:"what was really applied, if not what the agent played"`
	Outcome
}

// Receipt acknowledges feedback.
type Receipt struct {
	Applied bool `json:"applied" doc:"false if the round was answered before, or has been given up as lost"`
}

type observeRequest struct {
	Named
	Body Feedback
}

func (s *Server) observe(_ context.Context, in *observeRequest) (*reply[Receipt], error) {
	out, f := new(reply[Receipt]), in.Body
	return out, s.with(in.Name, func(l *live) (err error) {
		out.Body.Applied, err = l.agent.Observe(f.Round, f.feedback(f.Action))
		return err
	})
}

func (s *Server) get(_ context.Context, in *Named) (*reply[State], error) {
	out := &reply[State]{State{Name: in.Name}}
	return out, s.with(in.Name, func(l *live) error {
		out.Body.Status = l.agent.Status()
		return nil
	})
}

// remove goes straight to the store, so that it works on an agent that cannot be restored.
func (s *Server) remove(ctx context.Context, in *Named) (*struct{}, error) {
	defer s.gossip.forget(in.Name)
	return nil, retryOnConflict(func() error {
		if existed, err := s.store.Delete(in.Name); err != nil || existed {
			return cmp.Or(ctx.Err(), err) // once its client has left, a second try could meet a new agent
		}
		return fmt.Errorf("%w %q", errNoAgent, in.Name)
	})
}

type listRequest struct {
	After string `query:"after" doc:"the next of the page before"`
	Limit int    `query:"limit" minimum:"1" maximum:"10000" default:"1000"`
}

// Page is some of the agents' names, in order.
type Page struct {
	Agents []string `json:"agents" nullable:"false"`
	Next   string   `json:"next,omitempty" doc:"pass it as after for the next page; absent on the last"`
}

func (s *Server) list(_ context.Context, in *listRequest) (*reply[Page], error) {
	if err := s.store.Sync(); err != nil {
		return nil, err
	}
	names := s.store.Keys(in.After)
	page := Page{Agents: append([]string{}, names[:min(len(names), in.Limit)]...)}
	if len(names) > in.Limit {
		page.Next = names[in.Limit-1]
	}
	return &reply[Page]{page}, nil
}

// Health says that the server can store changes.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *Server) health(context.Context, *struct{}) (*reply[Health], error) {
	if err := s.store.Err(); err != nil {
		return nil, fmt.Errorf("%w: %v", errUnhealthy, err) //nolint:errorlint // a probe wants 503 whatever the cause
	}
	return &reply[Health]{Health{"ok"}}, nil
}
