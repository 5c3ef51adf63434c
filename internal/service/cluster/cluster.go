// Package cluster shares a sweep's runs among workers, over NATS JetStream.
//
// A sweep stores its job in an object store, and puts batches of run numbers in
// a work queue. Workers take a batch, publish its runs, and only then acknowledge
// it, so a dead worker's batch goes to another. Runs are functions of the job: one
// that comes twice is dropped, and whatever NATS loses is asked for again.
package cluster

import (
	"context"
	"time"

	"github.com/tatonne/tatonne/internal/experiment"
)

// The names in NATS. The 1 is the version of the messages.
const (
	jobBucket    = "tatonne-sweeps-1"
	batchStream  = "tatonne-batches-1"
	batchSubject = "tatonne.sweep.1.batches."
	runStream    = "tatonne-runs-1"
	runSubject   = "tatonne.sweep.1.runs."
	workerQueue  = "workers"
)

const (
	// lease is how long a silent worker keeps its batch.
	lease = 5 * time.Second
	// retentionTime is when NATS drops what a killed sweep left behind.
	retentionTime = 7 * 24 * time.Hour
)

// A batch asks for the runs From to To − 1 of a job.
type batch struct {
	Job  string `json:"job"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// A delivery brings runs back.
type delivery struct {
	Worker string           `json:"worker"`
	Runs   []experiment.Run `json:"runs"`
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
