// Package broker connects to NATS: to a server embedded in this process, or to
// the user's own cluster.
package broker

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Config describes an embedded server.
type Config struct {
	Dir    string // where JetStream keeps its files; without one there is no JetStream
	Listen string // HOST:PORT for other processes; without one no socket is opened
	Token  string // what clients must present; required beyond loopback
	Log    *slog.Logger
	// Check, if there is one, reads Dir before each start. Its error keeps NATS from touching the files.
	Check func() error
}

// A Server is a NATS server inside this process. It syncs every JetStream
// message to disk before acknowledging it.
type Server struct {
	options *server.Options
	log     *slog.Logger
	lock    *flock.Flock
	check   func() error

	mu      sync.Mutex
	running *server.Server
	conns   []*nats.Conn // that Connect has made
}

// Embed starts a server, and returns when it is ready for clients.
func Embed(cfg Config) (*Server, error) {
	s := &Server{check: cfg.Check, log: cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)), options: &server.Options{
		NoSigs:        true,
		DontListen:    cfg.Listen == "",
		Authorization: cfg.Token,
		JetStream:     cfg.Dir != "",
		StoreDir:      cfg.Dir,
		SyncAlways:    true,
		// The default, a share of the space free at start-up, would outlast a full disk.
		JetStreamMaxStore: math.MaxInt64 / 2,
	}}
	if cfg.Listen != "" {
		address, err := net.ResolveTCPAddr("tcp", cfg.Listen)
		if err != nil {
			return nil, err
		}
		if !address.IP.IsLoopback() && cfg.Token == "" {
			return nil, fmt.Errorf("other machines can reach %s, so it needs a token: set %s", cfg.Listen, TokenVariable)
		}
		s.options.Port = cmp.Or(address.Port, server.RANDOM_PORT)
		if address.IP != nil {
			s.options.Host = address.IP.String()
		}
	}
	if cfg.Dir != "" {
		var err error
		if s.lock, err = lockFolder(cfg.Dir); err != nil {
			return nil, err
		}
	}
	if err := s.start(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// lockFolder keeps a second server out of dir, which NATS itself does not.
func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = fmt.Errorf("another process is using %s; stop it or choose another folder", dir)
	}
	return lock, err
}

// readyTimeout is how long a server may take to become ready.
const readyTimeout = time.Minute

func (s *Server) start() error {
	if s.check != nil {
		if err := s.check(); err != nil {
			return err
		}
	}
	fresh, err := server.NewServer(s.options.Clone())
	if err != nil {
		return err
	}
	s.running = fresh
	log := serverLog{s.log, make(chan error, 1)}
	s.running.SetLogger(log, false, false)
	s.running.Start()
	select {
	case err := <-log.fatal:
		return err
	default:
	}
	if !s.running.ReadyForConnections(readyTimeout) {
		return errors.New("the embedded NATS server did not start")
	}
	return s.health()
}

// Err returns why JetStream has stopped storing messages, or nil. It answers no
// client whose write fails, as on a full disk.
func (s *Server) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.health()
}

func (s *Server) health() error {
	if status := s.running.Healthz(nil); status.Error != "" {
		return errors.New(status.Error)
	}
	return nil
}

// Connect returns a connection that needs no socket and outlives a [Server.Restart].
func (s *Server) Connect() (*nats.Conn, error) {
	conn, err := nats.Connect("", nats.InProcessServer(s), nats.Token(s.options.Authorization),
		nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond), nats.ReconnectJitter(0, 0), logErrors(s.log))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns = append(s.conns, conn)
	return conn, nil
}

// InProcessConn implements [nats.InProcessConnProvider].
func (s *Server) InProcessConn() (net.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running.InProcessConn()
}

// URL returns where a server that listens can be reached.
func (s *Server) URL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	address := s.running.Addr().(*net.TCPAddr)
	return "nats://" + net.JoinHostPort(address.IP.String(), strconv.Itoa(address.Port))
}

// Restart stops the server and starts it from its files. Nothing less
// clears [Server.Err]. It returns when the connections of [Server.Connect] work again.
func (s *Server) Restart() error {
	s.mu.Lock()
	s.stop()
	conns, err := s.conns, s.start()
	s.mu.Unlock()
	for _, conn := range conns {
		// Until a connection notices that the old server has gone, what it sends is lost.
		// Noticing fails the first ping; the second waits for the new server.
		if err == nil && conn.FlushTimeout(readyTimeout) != nil && !conn.IsClosed() {
			err = conn.FlushTimeout(readyTimeout)
		}
	}
	return err
}

// Close stops the server and frees its folder.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	if s.lock != nil {
		_ = s.lock.Unlock() // it ends with the process anyway
	}
}

func (s *Server) stop() {
	if s.running != nil {
		s.running.Shutdown()
		s.running.WaitForShutdown()
	}
}

// serverLog passes on what a user should see, and turns a fatal message, for
// which NATS would end the process, into an error.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}

func (l serverLog) Warnf(format string, args ...any) {
	l.log.Debug("embedded NATS", "warning", fmt.Sprintf(format, args...))
}

func (l serverLog) Errorf(format string, args ...any) {
	l.log.Error("embedded NATS", "error", fmt.Sprintf(format, args...))
}

func (l serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf("embedded NATS: "+format, args...):
	default:
	}
}
