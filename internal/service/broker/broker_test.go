package broker_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

func embed(t *testing.T, cfg broker.Config) *broker.Server {
	t.Helper()
	s, err := broker.Embed(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestEmbedRefuses(t *testing.T) {
	dir := t.TempDir()
	first := embed(t, broker.Config{Dir: dir, Listen: "127.0.0.1:0"})
	for want, cfg := range map[string]broker.Config{
		"another process": {Dir: dir},
		"already in use":  {Listen: strings.TrimPrefix(first.URL(), "nats://")},
		"needs a token":   {Listen: ":0"},
		"missing port":    {Listen: "127.0.0.1"},
	} {
		if _, err := broker.Embed(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", cfg, err, want)
		}
	}
}

func TestConnectionOutlivesRestart(t *testing.T) {
	s := embed(t, broker.Config{Dir: t.TempDir()})
	conn, err := s.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	js, _ := jetstream.New(conn)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "s"})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := js.Publish(t.Context(), "s", []byte("kept")); err != nil {
		t.Fatal(err)
	}
	if err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	if m, err := stream.GetMsg(t.Context(), 1); err != nil || string(m.Data) != "kept" {
		t.Errorf("after a restart: %v, %v", m, err)
	}
}

func TestSecretsStayOutOfLogsAndErrors(t *testing.T) {
	url := embed(t, broker.Config{Listen: "127.0.0.1:0", Token: "right-secret"}).URL()
	with := func(secret string) string { return strings.Replace(url, "//", "//"+secret+"@", 1) }
	for _, c := range []struct {
		url, variable string
		connects      bool
	}{
		{url, "right-secret", true},
		{url, "wrong-secret", false},
		{with("right-secret"), "", true},
		{with("wrong-secret"), "", false},
		{with("user:bad%secret"), "", false},
	} {
		t.Setenv(broker.TokenVariable, c.variable)
		var log bytes.Buffer
		conn, err := broker.Remote{URL: c.url}.Connect(t.Context(), slog.New(slog.NewTextHandler(&log, nil)))
		said := log.String()
		if err != nil {
			said += err.Error()
		}
		if (err == nil) != c.connects || strings.Contains(said, "-secret") || strings.Contains(said, "%se") {
			t.Errorf("%+v: said %q", c, said)
		}
		conn.Close()
	}
}

func TestConnectWaitsForTheServer(t *testing.T) {
	address := fmt.Sprint("127.0.0.1:", testenv.FreePorts(1)[0])
	remote, log := broker.Remote{URL: address}, slog.New(slog.DiscardHandler)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := remote.Connect(ctx, log); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("with no server: %v", err)
	}

	stopping, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	connected := make(chan error)
	go func() {
		conn, err := remote.Connect(t.Context(), log)
		conn.Close()
		connected <- err
	}()
	if conn, err := stopping.Accept(); err == nil {
		conn.Close()
	}
	stopping.Close()
	embed(t, broker.Config{Listen: address})
	if err := <-connected; err != nil {
		t.Error(err)
	}
}
