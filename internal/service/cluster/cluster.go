// Package cluster shares a sweep's runs among workers, over NATS JetStream.
//
// A sweep keeps a work queue stocked with batches of run numbers. Workers take a batch,
// publish its runs, and only then acknowledge it, so a dead worker's batch goes to another.
// Runs are functions of the job: one that comes twice is dropped, and whatever NATS loses
// is asked for again. The sweep itself answers questions, by which workers fetch its job,
// say what keeps them from it, and learn that it has gone.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/service/broker"
)

// The names in NATS. The 1 is the version of the messages. A job's id ends each subject.
const (
	batchStream     = "tatonne-batches-1"
	batchSubject    = "tatonne.sweep.1.batches."
	runStream       = "tatonne-runs-1"
	runSubject      = "tatonne.sweep.1.runs."
	questionSubject = "tatonne.sweep.1.questions."
	workerQueue     = "workers"
)

const (
	// lease is how long a silent worker keeps its batch.
	lease = 5 * time.Second
	// requestTimeout is short because a request that a restart swallows is never answered.
	requestTimeout = 2 * time.Second
	// retentionTime is when NATS drops what a killed sweep left, if no other sweep has.
	retentionTime = 7 * 24 * time.Hour
)

// A batch asks for the runs From to To − 1 of a job.
type batch struct {
	Job  string `json:"job"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// A delivery brings runs back.
type delivery[Run any] struct {
	Worker string `json:"worker"`
	Runs   []Run  `json:"runs"`
	More   bool   `json:"more,omitempty"` // of the same batch, which did not fit one message
}

// A question goes to a sweep, which answers with the part of its job that is asked for, if any.
type question struct {
	Offset  int    `json:"offset,omitempty"`
	Length  int    `json:"length,omitempty"`
	Worker  string `json:"worker,omitempty"`
	Problem string `json:"problem,omitempty"` // why the worker cannot go on
}

var errGone = errors.New("the sweep has ended")

// ask puts a question to a sweep. One that nobody answers is as good as gone: if it
// returns, it asks again for whatever was dropped meanwhile.
func ask(ctx context.Context, conn *nats.Conn, job string, q question) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	data, _ := json.Marshal(q) // it cannot fail
	reply, err := conn.RequestWithContext(limited, questionSubject+job, data)
	if err == nil {
		return reply.Data, nil
	}
	if err = broker.Explain(conn, err); errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded) && conn.IsConnected() {
		return nil, errGone
	}
	return nil, err
}

// purge drops the messages on a subject, or those before a sequence number above 1.
func purge(ctx context.Context, js jetstream.JetStream, name, subject string, before uint64) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := js.Stream(ctx, name)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(before))
}

// discard drops all that NATS holds of a job.
func discard(ctx context.Context, js jetstream.JetStream, job string) error {
	return errors.Join(purge(ctx, js, batchStream, batchSubject+job, 0), purge(ctx, js, runStream, runSubject+job, 0))
}

// room returns how many bytes surely fit in a message.
func room(conn *nats.Conn) int { return int(min(conn.MaxPayload()/2, 1<<20)) }

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
