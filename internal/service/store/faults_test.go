package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tatonne/tatonne/internal/service/broker"
	"github.com/tatonne/tatonne/internal/service/natstest"
	"github.com/tatonne/tatonne/internal/system/testenv"
)

var quiet = slog.New(slog.DiscardHandler)

func dial(t *testing.T, address string, options Options) (*Store, error) {
	t.Helper()
	conn := must(broker.Remote{URL: address}.Connect(t.Context(), quiet))
	t.Cleanup(conn.Close)
	options.Name, options.Log = cmp.Or(options.Name, "test"), quiet
	s, err := Open(t.Context(), conn, options)
	if err == nil {
		t.Cleanup(s.Close)
	}
	return s, err
}

// A write that its sender gave up on may wait in any buffer on the way.
func TestALateCreationDoesNotUndoADeletion(t *testing.T) {
	for _, c := range []struct{ created, checkpoint bool }{{true, false}, {true, true}, {false, false}} {
		server := embed(t, t.TempDir())
		s := open(t, server)
		late := message{kind: kindCommit, id: 1, body: appendRecord(nil, "k", s.Get("k").Version, appendPatch(nil, nil, []byte("late")))}
		if c.created {
			put(t, s, "k", []byte("soon"))
		}
		if existed := must(s.Delete("k")); existed != c.created {
			t.Errorf("%+v: existed is %v", c, existed)
		}
		if c.checkpoint {
			put(t, s, "large", noise(0, 2*leastBacklog))
			must(s.Delete("large"))
			testenv.Await(t, "a checkpoint", func() bool { return must(s.stream.info(t.Context())).State.FirstSeq > 1 })
		}
		must(s.stream.publish(t.Context(), late, 0, nil))
		for _, s := range []*Store{s, open(t, server)} {
			if err := s.Sync(); err != nil || s.Get("k").Value != nil {
				t.Errorf("%+v: the store holds %q, %v", c, s.Get("k").Value, err)
			}
		}
		put(t, s, "k", []byte("again"))
	}
}

func TestAStreamThatCouldLoseAgentsIsRefused(t *testing.T) {
	node := natstest.Start(t, "")
	js := must(dial(t, node.Address(), Options{})).stream.js
	for want, spoil := range map[string]func(*jetstream.StreamConfig){
		"persist_mode":     func(c *jetstream.StreamConfig) { c.PersistMode = jetstream.AsyncPersistMode },
		"checkpoint alone": func(c *jetstream.StreamConfig) { c.Subjects = append(c.Subjects, "tatonne.fleet.>") },
		"the subjects":     func(c *jetstream.StreamConfig) { c.Subjects = c.Subjects[:1] },
		"storage: file":    func(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage },
		"duplicate_window": func(c *jetstream.StreamConfig) { c.Duplicates = time.Second },
		"deny_purge":       func(c *jetstream.StreamConfig) { c.DenyPurge = true },
		"no_ack":           func(c *jetstream.StreamConfig) { c.NoAck = true },
		"subject_transform": func(c *jetstream.StreamConfig) {
			c.SubjectTransform = &jetstream.SubjectTransformConfig{Source: ">", Destination: "x.>"}
		},
	} {
		config := newConfig(Options{Name: "spoilt"})
		spoil(&config)
		must(js.CreateStream(t.Context(), config))
		if _, err := dial(t, node.Address(), Options{Name: "spoilt"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		_ = js.DeleteStream(t.Context(), "spoilt") // or else the next creation fails
	}
}

func TestAStreamThatTookOtherSubjectsOpensOnceItIsEdited(t *testing.T) {
	node := natstest.Start(t, "")
	s := must(dial(t, node.Address(), Options{}))
	put(t, s, "k", []byte("kept"))
	s.Close()
	config := newConfig(s.options)
	config.Subjects = []string{"tatonne.>"}
	must(s.stream.js.UpdateStream(t.Context(), config))
	must(s.stream.js.Publish(t.Context(), "tatonne.fleet.v1.a.0", []byte("gossip")))
	if _, err := dial(t, node.Address(), Options{}); err == nil {
		t.Error("it was accepted")
	}
	must(s.stream.js.UpdateStream(t.Context(), newConfig(s.options)))
	if got := must(dial(t, node.Address(), Options{})).Get("k").Value; string(got) != "kept" {
		t.Errorf("the store holds %q", got)
	}
}

func TestPermanentRefusalsAreNotRetried(t *testing.T) {
	leaf := natstest.Start(t, fmt.Sprintf(`server_name: leaf, leafnodes: {remotes: [{url: "nats://%s"}]}`, natstest.NewLink(t, "").Address()))
	strict := natstest.Start(t, natstest.Account("max_bytes_required: true, max_streams: 1"))
	barred := natstest.Start(t, `authorization: {users: [{user: u, permissions: {publish: "tatonne.>"}}]}, no_auth_user: u`)
	for _, c := range []struct {
		node    *natstest.Node
		options Options
		want    string
	}{
		{leaf, Options{Replicas: 3}, "replicas > 1 not supported"},
		{leaf, Options{}, "<nil>"},
		{strict, Options{}, "give --max-bytes"},
		{strict, Options{MaxBytes: 1 << 20}, "<nil>"},
		{strict, Options{MaxBytes: 1 << 20, Name: "second"}, "maximum number of streams"},
		{barred, Options{}, "Permissions Violation"},
	} {
		if _, err := dial(t, c.node.Address(), c.options); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
	}
}

func TestAStreamThatNATSHasLostStopsTheStore(t *testing.T) {
	for want, writes := range map[string]int{"no longer has": -1, "has lost changes": 0, "or was replaced": 5} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			node := natstest.Start(t, "")
			link := natstest.NewLink(t, node.Address())
			s := must(dial(t, link.Address(), Options{}))
			put(t, s, "a", []byte("1"))
			put(t, s, "a", []byte("2"))
			link.Hold()
			node.Stop()
			_ = os.RemoveAll(node.Dir)
			node.Start()
			if writes >= 0 { // another server begins the stream anew
				other := must(dial(t, node.Address(), Options{}))
				for i := range writes {
					put(t, other, "a", []byte{byte(i)})
				}
			}
			link.Release(true)
			if err := s.Swap("a", s.Get("a"), []byte("3")); !errors.Is(err, ErrUnavailable) {
				t.Errorf("a write: %v", err)
			}
			if <-s.Stopped(); !strings.Contains(s.Err().Error(), want) {
				t.Error(s.Err())
			}
		})
	}
}

func TestAtAQuotaKeysGoOnAndDeletingFreesRoom(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		options  Options
	}{
		"stream":  {"", Options{MaxBytes: 600_000}},
		"account": {natstest.Account("max_file: 600000"), Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			node := natstest.Start(t, c.settings)
			s, other := must(dial(t, node.Address(), c.options)), must(dial(t, node.Address(), c.options))
			value := func(i int) []byte { return noise(byte(i), 10_000) }
			fill := func() (keys int) {
				for ; ; keys++ {
					if err := trySwap(s, fmt.Sprint(keys), value(keys)); errors.Is(err, ErrFull) {
						return keys
					} else if err != nil {
						t.Fatal(err)
					}
				}
			}
			keys := fill()
			for i := range 200 { // several times the quota
				put(t, []*Store{s, other}[i%2], fmt.Sprint(i%keys), value(100+i))
			}
			var err error
			for size := 20_000; err == nil; size += 10_000 { // a key that grows may take more than its share
				err = trySwap(s, "0", noise(byte(size/10_000), size))
			}
			if !errors.Is(err, ErrFull) || s.Sync() != nil {
				t.Fatal(err)
			}
			for i := range keys {
				must(s.Delete(fmt.Sprint(i)))
			}
			if again := fill(); keys < 15 || again != keys {
				t.Errorf("%d keys fitted, and %d after all were deleted", keys, again)
			}
		})
	}
}
