package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"runtime"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/service/cluster"
)

func newWorker() *cobra.Command {
	var (
		remote broker.Remote
		worker cluster.Worker
	)
	cmd := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Do runs for sweeps on other machines",
		Long: `Do runs for any sweep that uses this NATS server, until interrupted. Start it
before or after the sweep. Data files come with the job: a worker reads no local
file that a scenario names.`,
		Example: `  tatonne worker --nats nats://127.0.0.1:4222 --threads 8`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if remote.URL == "" {
				return usagef("give --nats URL: the address of a sweep's --listen, or of your cluster")
			}
			if worker.Threads < 0 {
				return usagef("--threads must be 1 or more, not %d", worker.Threads)
			}
			host, _ := os.Hostname() // the process number alone will do
			worker.Name = cmp.Or(worker.Name, fmt.Sprintf("%s-%d", host, os.Getpid()))
			worker.Threads = cmp.Or(worker.Threads, runtime.GOMAXPROCS(0))
			worker.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			conn, err := remote.Connect(cmd.Context(), worker.Log)
			if err != nil {
				return err
			}
			defer conn.Close()
			return worker.Work(cmd.Context(), conn)
		},
	}
	remote.Bind(cmd.Flags())
	cmd.Flags().IntVar(&worker.Threads, "threads", 0, "do `N` runs at a time (default: one for each processor)")
	cmd.Flags().StringVar(&worker.Name, "name", "", "the `NAME` by which results count this worker's runs (default: host and process)")
	return cmd
}

// clusterOptions are the flags that hand a sweep's runs to workers.
type clusterOptions struct {
	remote broker.Remote
	listen string
}

func (o *clusterOptions) bind(cmd *cobra.Command) {
	o.remote.Bind(cmd.Flags())
	cmd.Flags().StringVar(&o.listen, "listen", "",
		"serve NATS to workers at `HOST:PORT`; beyond loopback it needs "+broker.TokenVariable)
	cmd.MarkFlagsMutuallyExclusive("listen", "nats")
}

func (o *clusterOptions) wanted() bool { return o.listen != "" || o.remote.URL != "" }

func (o *clusterOptions) coordinate(cmd *cobra.Command, s *cluster.Sweep) (map[string]int, error) {
	s.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if o.listen == "" {
		conn, err := o.remote.Connect(cmd.Context(), s.Log)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		return s.Coordinate(cmd.Context(), conn)
	}

	// The server ends with the sweep, and --out keeps the runs, so nothing needs a disk.
	s.Storage = jetstream.MemoryStorage
	dir, err := os.MkdirTemp("", "tatonne-sweep")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	onAbandon(cmd, func() { _ = os.RemoveAll(dir) })
	server, err := broker.Embed(broker.Config{Dir: dir, Listen: o.listen, Token: os.Getenv(broker.TokenVariable), Log: s.Log})
	if err != nil {
		return nil, usagef("--listen: %w", err)
	}
	defer server.Close()
	conn, err := server.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	s.Log.Info("waiting for workers", "join", "tatonne worker --nats "+server.URL())
	return s.Coordinate(cmd.Context(), conn)
}
