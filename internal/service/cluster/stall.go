package cluster

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A stall says why a sweep makes no progress. It is safe for concurrent use.
type stall struct {
	log *slog.Logger

	mu         sync.Mutex
	progressed bool
	since      time.Time // the last run, or the start
	patience   time.Duration
	complained map[string]time.Time // by who
}

func newStall(log *slog.Logger) *stall {
	return &stall{log: log, since: time.Now(), patience: lease, complained: map[string]time.Time{}}
}

func (s *stall) progress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progressed, s.since, s.patience = true, time.Now(), 2*lease
}

func (s *stall) hasProgressed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.progressed
}

// complain passes on a problem, but not more than twice a minute from one source.
func (s *stall) complain(who, problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.complained[who]) > 30*time.Second {
		s.complained[who] = time.Now()
		s.log.Warn("runs are held up", "by", who, "error", problem)
	}
}

// explain says what the workers are doing, at ever longer intervals while no run ends.
func (s *stall) explain(queue *jetstream.ConsumerInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waited := time.Since(s.since)
	if waited < s.patience {
		return
	}
	s.patience *= 2
	why := fmt.Sprintf("workers are busy with %d batches, of this sweep or others", queue.NumAckPending)
	for who, when := range s.complained {
		if when.After(s.since) {
			why = "see the error from " + who
		}
	}
	if queue.NumAckPending+queue.NumWaiting == 0 {
		why = "no worker is asking for work; start one with tatonne worker --nats URL"
	}
	s.log.Info("no run has ended for "+waited.Round(time.Second).String(), "why", why)
}
