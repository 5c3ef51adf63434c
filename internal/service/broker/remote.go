package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// The environment variables that hold secrets, since anyone on a machine can
// read a process's arguments.
const (
	TokenVariable    = "TATONNE_NATS_TOKEN"
	UserVariable     = "TATONNE_NATS_USER"
	PasswordVariable = "TATONNE_NATS_PASSWORD"
)

// A Remote describes how to reach the user's cluster.
type Remote struct {
	URL         string // or several, with commas between
	Credentials string // a .creds file
	CA          string // a PEM file of authorities to trust
	Cert, Key   string // PEM files that identify this client
}

// Flags is the part of a flag set that [Remote.Bind] needs.
type Flags interface {
	StringVar(p *string, name, value, usage string)
}

// Bind defines --nats and the flags that go with it.
func (r *Remote) Bind(flags Flags) {
	flags.StringVar(&r.URL, "nats", "", "use the NATS cluster at this `URL`, or these with commas between;\nsecrets come from "+
		TokenVariable+", or "+UserVariable+" and "+PasswordVariable)
	flags.StringVar(&r.Credentials, "nats-creds", "", "a NATS credentials `FILE`")
	flags.StringVar(&r.CA, "nats-ca", "", "a PEM `FILE` of the authorities that vouch for the NATS servers")
	flags.StringVar(&r.Cert, "nats-cert", "", "a PEM `FILE` with a client certificate for NATS")
	flags.StringVar(&r.Key, "nats-key", "", "a PEM `FILE` with the key of --nats-cert")
}

// hosts returns the addresses without any secret that they hold.
func (r Remote) hosts() (string, error) {
	var hosts []string
	for address := range strings.SplitSeq(r.URL, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
			return "", errors.New("the NATS URL must look like nats://HOST:PORT") // err would quote it
		}
		hosts = append(hosts, parsed.Host)
	}
	return strings.Join(hosts, ","), nil
}

// Connect waits until a server answers or ctx ends. A server that turns the
// credentials down is an error. Once made, the connection reconnects for ever.
func (r Remote) Connect(ctx context.Context, log *slog.Logger) (*nats.Conn, error) {
	hosts, err := r.hosts()
	if err != nil {
		return nil, err
	}
	log = log.With("nats", hosts)
	if strings.Contains(r.URL, "@") {
		log.Warn("other users of this machine can read the secret in --nats; move it to " + TokenVariable + " or " + PasswordVariable)
	}
	options := r.options(log)
	for tries := 0; ; tries++ {
		conn, err := nats.Connect(r.URL, options...)
		if err == nil {
			return conn, nil
		}
		if !unreachable(err) {
			return nil, fmt.Errorf("connecting to NATS at %s: %w", hosts, err)
		}
		if tries == 0 {
			log.Info("waiting for NATS", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(reconnectWait):
		}
	}
}

// reconnectWait is short because a waiting worker is late for a sweep by this much.
const reconnectWait = 50 * time.Millisecond

// unreachable reports whether waiting may help. A server that is stopping hangs up
// in mid-greeting.
func unreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) || ok && failure.Op != "remote error" // that is, a TLS alert
}

func (r Remote) options(log *slog.Logger) []nats.Option {
	options := []nats.Option{
		nats.Name("tatonne"),
		nats.Token(os.Getenv(TokenVariable)),
		nats.UserInfo(os.Getenv(UserVariable), os.Getenv(PasswordVariable)),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // or a message whose sender gave up long ago would be sent on reconnecting
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectJitter(reconnectWait/5, reconnectWait),
		nats.PingInterval(3 * time.Second), // by default a silent peer takes minutes to notice
		nats.DisconnectErrHandler(func(conn *nats.Conn, err error) {
			if !conn.IsClosed() {
				log.Warn("lost the connection to NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info("connected to NATS again") }),
		logErrors(log),
	}
	if r.Credentials != "" {
		options = append(options, nats.UserCredentials(r.Credentials))
	}
	if r.CA != "" {
		options = append(options, nats.RootCAs(r.CA))
	}
	if r.Cert != "" || r.Key != "" {
		options = append(options, nats.ClientCert(r.Cert, r.Key))
	}
	return options
}

func logErrors(log *slog.Logger) nats.Option {
	return nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) })
}
