package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// A group is the requests that one commit answers.
type group struct {
	records *[]byte // until the commit ends
	writes  int
	readers int
	done    chan struct{}
	won     []bool // for each write, unless all are void
	err     error
}

func newGroup() *group { return &group{records: commits.Get(), done: make(chan struct{})} }

// join adds a write, if there is a patch, to the next commit and waits for that.
func (s *Store) join(lane int, key string, version uint64, patch []byte) (g *group, index int) {
	s.mu.Lock()
	g, index = s.waiting[lane], s.waiting[lane].writes
	if patch != nil {
		*g.records, g.writes = appendRecord(*g.records, key, version, patch), g.writes+1
	} else {
		g.readers++
	}
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
	<-g.done
	return g, index
}

// heartbeat is how often an idle store follows other servers' writes, and a
// failing one tries again.
const heartbeat = time.Second

func (s *Store) run(ctx context.Context) {
	defer s.halt()
	tick := time.NewTicker(heartbeat)
	defer tick.Stop()
	for {
		idle := false
		select {
		case <-s.wake:
		case <-tick.C:
			idle = true
		case <-ctx.Done():
			return
		}
		for lane := range lanes {
			if g := s.gather(lane, idle && lane == others); g != nil && !s.answer(ctx, g, lane) {
				return
			}
		}
	}
}

// halt fails the requests that wait, and those that come later.
func (s *Store) halt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.waiting {
		g.err = ErrUnavailable
		close(g.done)
	}
	close(s.stopped)
}

// gather takes the waiting group, after letting in the writers that are ready to
// run. A commit costs the same for many as for one, and an idle store loses no time.
func (s *Store) gather(lane int, evenEmpty bool) *group {
	for writes, turns := -1, 0; ; turns++ {
		s.mu.Lock()
		g := s.waiting[lane]
		if g.writes+g.readers == 0 && !evenEmpty {
			s.mu.Unlock()
			return nil
		}
		if g.writes == writes || turns == 8 {
			s.waiting[lane] = newGroup()
			s.mu.Unlock()
			return g
		}
		writes = g.writes
		s.mu.Unlock()
		runtime.Gosched()
	}
}

// answer commits a group, and reports whether the store can go on.
func (s *Store) answer(ctx context.Context, g *group, lane int) bool {
	won, err := s.commit(ctx, g, lane)
	commits.Put(g.records)
	fatal := isFatal(err)
	s.report(err)
	if fatal || err != nil && !errors.Is(err, ErrFull) && !errors.Is(err, ErrUnavailable) {
		err = fmt.Errorf("%w: %v", ErrUnavailable, err) //nolint:errorlint // callers see no other kind
	}
	g.won, g.err = won, err
	close(g.done)
	if err == nil {
		s.compact(ctx)
	}
	return !fatal
}

func (s *Store) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && s.err == nil {
		s.options.Log.Error("the store is failing", "error", err)
	} else if err == nil && s.err != nil {
		s.options.Log.Info("the store works again")
	}
	s.err = err
}

// commit makes a group's records durable, and brings the map up to date even if there
// is no room for them. With no records, it finds out whether a failing store works again.
func (s *Store) commit(ctx context.Context, g *group, lane int) (won []bool, err error) {
	last := s.Err()
	if reconnects := s.stream.reconnects(); s.shared() && (reconnects != s.reconnects || last != nil && !errors.Is(last, ErrFull)) {
		if err := s.recognize(ctx); err != nil {
			return nil, err
		}
		s.reconnects = reconnects
	}
	unsure := g.readers > 0 && s.stream.replicas.Load() > 1
	if last == nil && g.writes == 0 && !unsure {
		return nil, s.follow(ctx)
	}
	if err = last; !errors.Is(last, ErrFull) || s.shared() || time.Since(s.tried) > heartbeat/2 {
		if err = s.restartServer(last); err == nil {
			err = s.makeRoom(ctx, len(*g.records))
		}
		if err == nil || lane == deletions && s.shared() && errors.Is(err, ErrFull) {
			won, err = s.write(ctx, *g.records)
		}
		s.tried = time.Now()
	}
	if errors.Is(err, ErrFull) && unsure {
		err = cmp.Or(s.stream.confirm(ctx), err)
	}
	if errors.Is(err, ErrFull) {
		return nil, cmp.Or(s.follow(ctx), err)
	}
	return won, err
}

// restartServer restarts an embedded server that the last commit found stopped.
func (s *Store) restartServer(last error) error {
	if last == nil || s.shared() || s.options.Embedded.Err() == nil {
		return nil
	}
	if err := s.options.Embedded.Restart(); err != nil {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return nil
}

// write appends one commit, in as many messages as it takes, and applies it.
func (s *Store) write(ctx context.Context, records []byte) (won []bool, err error) {
	for m := (message{id: newID()}); err == nil && m.kind != kindCommit; m.index++ {
		size := min(len(records), s.stream.room)
		m.kind, m.body, records = kindPart, records[:size], records[size:]
		if len(records) == 0 {
			m.kind = kindCommit
		}
		won, err = s.append(ctx, m)
	}
	return won, err
}
