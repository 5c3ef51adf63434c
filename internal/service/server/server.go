// Package server hosts live agents over HTTP. Their state is kept in JetStream,
// embedded or in the user's cluster, and fleet members talk over the same NATS.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/service/store"
	"github.com/tatonne/tatonne/param"
)

// TokenVariable is the environment variable that holds the bearer token.
const TokenVariable = "TATONNE_TOKEN"

// Config describes a server. Errors in it are [param.Error]s, keyed by the flags
// of the serve command.
type Config struct {
	Listen string // HOST:PORT
	Token  string // required beyond loopback
	TLS    *tls.Certificate

	Data     string        // the embedded NATS server's folder
	Remote   broker.Remote // used instead, if it has a URL
	Stream   string        // servers that share a stream share its agents
	Replicas int
	MaxBytes int64 // of a new stream
	Salvage  bool  // go on from what precedes damage to Data

	MaxAgents int
	Version   string
	Log       *slog.Logger
}

// A Server serves agents from a store.
type Server struct {
	config   Config
	listener net.Listener
	embedded *broker.Server
	conn     *nats.Conn
	store    *store.Store
	host     *host
	do       func(name string, op operation) error // the host's, or that of local agents
	gossip   *gossip
	metrics  *metrics
	seats    atomic.Int64 // agents that are being created
}

// Open claims the address and loads the agents, waiting for NATS until ctx ends.
func Open(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config}
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) (err error) {
	c := s.config
	if s.listener, err = listen(c); err != nil {
		return err
	}
	options := store.Options{Name: c.Stream, Replicas: c.Replicas, MaxBytes: c.MaxBytes, Log: c.Log}
	if c.Remote.URL != "" {
		s.conn, err = c.Remote.Connect(ctx, c.Log)
	} else if s.embedded, err = broker.Embed(broker.Config{Dir: c.Data, Log: c.Log, Check: s.checkFolder}); err == nil {
		options.Embedded, options.Folder = s.embedded, c.Data
		s.conn, err = s.embedded.Connect()
	}
	if err != nil {
		return err
	}
	if s.store, err = store.Open(ctx, s.conn, options); err != nil {
		return err
	}
	s.host, s.metrics = newHost(s.store, c.Log), newMetrics(s.store)
	s.do = s.host.do
	s.gossip = &gossip{conn: s.conn, log: c.Log, holds: s.holds, inboxes: map[string]*inbox{}}
	return nil
}

// checkFolder salvages at the first start only, and not when a full disk restarts NATS.
func (s *Server) checkFolder() error {
	return store.CheckFolder(s.config.Data, s.config.Salvage && s.embedded == nil, s.config.Log)
}

func listen(c Config) (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return nil, param.Errorf("--listen", "%w; give HOST:PORT", err)
	}
	if !address.IP.IsLoopback() {
		if c.Token == "" {
			return nil, param.Errorf("--listen", "other machines can reach %q, so it needs a token: set %s, or use --token-file", c.Listen, TokenVariable)
		}
		if c.TLS == nil {
			c.Log.Warn("the token crosses the network unencrypted; use --tls-cert and --tls-key, or a proxy that adds TLS")
		}
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	if c.TLS == nil {
		return listener, nil
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*c.TLS}, MinVersion: tls.VersionTLS12}), nil
}

// URL returns the server's address.
func (s *Server) URL() string {
	if s.config.TLS != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// StateBytes returns the size of the agents' snapshots.
func (s *Server) StateBytes() int64 { return s.store.Stats().Bytes }

// grace is how long requests in flight may take to finish at shutdown, if the command waits that long.
const grace = 15 * time.Second

// Serve answers requests until ctx ends or the store stops for good, and then lets those in flight finish.
func (s *Server) Serve(ctx context.Context) error {
	web := &http.Server{
		Handler:           s.admit(s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	s.config.Log.Info("listening", "url", s.URL(), "agents", s.store.Stats().Keys, "version", s.config.Version)

	sweep := time.NewTicker(time.Minute)
	defer sweep.Stop()
	for {
		select {
		case err := <-failed:
			return err
		case <-sweep.C:
			s.gossip.sweep(func(name string) bool { return s.store.Get(name).Value != nil })
		case <-ctx.Done():
			s.config.Log.Info("shutting down")
			return shutDown(ctx, web)
		case <-s.store.Stopped():
			return errors.Join(s.store.Err(), shutDown(ctx, web))
		}
	}
}

func shutDown(ctx context.Context, web *http.Server) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := web.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}

// Close frees the address, the store and NATS.
func (s *Server) Close() {
	if s.listener != nil {
		_ = s.listener.Close() // Serve may have closed it
	}
	if s.store != nil {
		s.store.Close()
	}
	s.conn.Close()
	if s.embedded != nil {
		s.embedded.Close()
	}
}
