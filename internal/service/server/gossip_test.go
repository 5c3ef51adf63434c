package server

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/internal/service/broker"
)

func TestAMessageLargerThanNATSCarriesArrivesWholeOrNotAtAll(t *testing.T) {
	embedded, err := broker.Embed(broker.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer embedded.Close()
	conn, err := embedded.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	subscription, err := conn.SubscribeSync(subject("f", 0))
	if err != nil {
		t.Fatal(err)
	}
	message := make([]byte, 2_500_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(message)
	(&gossip{conn: conn, log: slog.Default()}).send(&tatonne.Fleet{Name: "f", ID: 1}, []int{0}, message)
	var sent [3]*nats.Msg
	for i := range sent {
		if sent[i], err = subscription.NextMsgWithContext(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for order, whole := range map[string]bool{"012": true, "01012": true, "01": false, "02": false, "12": false} {
		in := &inbox{neighbours: []int{1}, arriving: map[uint64]pieces{}, newest: map[int][]byte{}}
		for _, digit := range order {
			in.receive(sent[digit-'0'])
		}
		if got := in.take(); (len(got) == 1) != whole || whole && !bytes.Equal(got[0], message) || in.take() != nil {
			t.Errorf("pieces %s gave %d messages", order, len(got))
		}
	}
}
