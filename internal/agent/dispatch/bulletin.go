// Package dispatch is the protocol of a shared plant, whose members each own some
// coordinates and some sensors.
//
// Every member posts a bulletin, which a ledger floods: who it is, what it applied and
// read of late, and its gradient. The first member with a sensor also coordinates. It
// joins the bulletins into samples of the whole plant, runs one agent on those, and
// posts that agent's actions as orders for rounds that are far enough ahead for all to
// hear of them. Any member with a sensor is needed for safety anyway, so this makes
// none more needed than it was.
//
// Rounds here are the plant's, which members count alike.
package dispatch

import (
	"encoding/binary"
	"math"

	"github.com/tatonne/tatonne/internal/agent/bounds"
	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/internal/system/wire"
)

// window is how many rounds a bulletin or an order repeats, to make up for lost messages.
const window = 8

// A Bulletin is what a member tells all others.
type Bulletin struct {
	Profile       []byte // its settings, which this package does not read
	Size, Sensors int

	Latency  float64    // the rounds that orders take to reach it, seldom exceeded
	Skewed   bool       // its [Clock] is
	Bounds   bounds.Box // of its last round
	Gradient []float64  // the latest; empty before the first
	Log      []float64  // for each of its latest answers: the round, the action, the readings

	Orders []byte // of the coordinator
}

func (b *Bulletin) width() int { return 1 + b.Size + b.Sensors }

// Append appends the bulletin.
func (b *Bulletin) Append(out []byte) []byte {
	out = wire.AppendBytes(wire.AppendBytes(out, b.Orders), b.Profile)
	out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(b.Size)), uint64(b.Sensors))
	if out = append(out, 0); b.Skewed {
		out[len(out)-1] = 1
	}
	out = binary.LittleEndian.AppendUint64(out, math.Float64bits(b.Latency))
	for _, list := range [...][]float64{b.Bounds.Lower, b.Bounds.Upper, b.Gradient, b.Log} {
		out = wire.AppendList(out, list)
	}
	return out
}

// Read reads what Append wrote, reusing b's memory, and reports whether it is well
// formed. The profile and the orders are not copies.
func (b *Bulletin) Read(data []byte) bool {
	r := wire.NewReader(data)
	b.Orders, b.Profile = r.Bytes(), r.Bytes()
	b.Size, b.Sensors = int(min(r.Uvarint(), math.MaxInt32)), int(min(r.Uvarint(), math.MaxInt32))
	b.Skewed = r.Uvarint() != 0
	b.Latency = math.Float64frombits(r.Uint64())
	for _, list := range [...]*[]float64{&b.Bounds.Lower, &b.Bounds.Upper, &b.Gradient, &b.Log} {
		*list = r.List(*list)
	}
	sized := func(v []float64) bool { return len(v) == 0 || len(v) == b.Size }
	return r.Close() == nil && b.Latency >= 0 && len(b.Log)%b.width() == 0 && kernel.Finite(b.Gradient) &&
		sized(b.Gradient) && sized(b.Bounds.Lower) && len(b.Bounds.Upper) == len(b.Bounds.Lower)
}

// OrdersOf returns the orders in a bulletin, without reading the rest.
func OrdersOf(bulletin []byte) []byte {
	r := wire.NewReader(bulletin)
	return r.Bytes()
}

// Note adds an answer to the log, in place of the one for the earliest round once that is full.
func (b *Bulletin) Note(round int, action, readings []float64) {
	width, at := b.width(), len(b.Log)
	if at == window*width {
		for i := at - width; i >= 0; i -= width {
			if at == len(b.Log) || b.Log[i] < b.Log[at] {
				at = i
			}
		}
	} else {
		b.Log = append(b.Log, make([]float64, width)...)
	}
	b.Log[at] = float64(round)
	copy(b.Log[at+1:], action)
	kernel.Fill(b.Log[at+1+b.Size:at+width], math.NaN())
	copy(b.Log[at+1+b.Size:], readings)
}
