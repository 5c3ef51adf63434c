package kernel

import (
	"math"
	"math/bits"
)

// A Purpose keeps apart the streams of one seed and block, so that drawing more
// for one purpose changes nothing for another.
type Purpose uint64

// The purposes of random streams. Their values are part of what a seed means.
const (
	Delays Purpose = iota + 1
	Noise
	Losses
	Repeats
	Probes
	RepeatDelays
	Readings
)

// A Stream is eight interleaved xoshiro256++ generators (Blackman and Vigna). It
// gives the same bits on every processor, and a copy of it repeats them. Draws
// come in groups whose rest is dropped, so it is fastest in bulk.
type Stream [4][8]uint64

// NewStream returns the stream for a seed, a block and a purpose.
func NewStream(seed uint64, block int, purpose Purpose) *Stream {
	const golden = 0x9e3779b97f4a7c15
	key := mix(mix(mix(seed+golden)+uint64(block)) + uint64(purpose))
	s := new(Stream)
	for k := range s {
		for lane := range s[k] {
			key += golden
			s[k][lane] = mix(key)
		}
	}
	return s
}

// mix is the finalizer of SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uniforms fills dst with numbers uniform on (0, 1), in groups of 8.
func (s *Stream) Uniforms(dst []float64) {
	uniforms(dst, (*[4][8]uint64)(s))
	if rest := len(dst) % 8; rest > 0 {
		var group [8]float64
		uniforms(group[:], (*[4][8]uint64)(s))
		copy(dst[len(dst)-rest:], group[:])
	}
}

// Normals fills dst with standard normal numbers, in groups of 32. They come from
// the Box–Muller transform in single precision, and reach 7.4 standard deviations.
func (s *Stream) Normals(dst []float64) {
	normals(dst, (*[4][8]uint64)(s))
	if rest := len(dst) % 32; rest > 0 {
		var group [32]float64
		normals(group[:], (*[4][8]uint64)(s))
		copy(dst[len(dst)-rest:], group[:])
	}
}

func next(s *[4][8]uint64, lane int) uint64 {
	a, b, c, d := s[0][lane], s[1][lane], s[2][lane], s[3][lane]
	s[0][lane], s[1][lane], s[2][lane], s[3][lane] = a^b^d, a^b^c, a^c^b<<17, bits.RotateLeft64(b^d, 45)
	return bits.RotateLeft64(a+d, 23) + a
}

func uniformsGo(dst []float64, state *[4][8]uint64) {
	for ; len(dst) >= 8; dst = dst[8:] {
		for lane := range 8 {
			dst[lane] = math.Float64frombits(next(state, lane)>>12|math.Float64bits(1)) - (1 - 0x1p-53)
		}
	}
}

func normalsGo(dst []float64, state *[4][8]uint64) {
	for ; len(dst) >= 32; dst = dst[32:] {
		for lane := range 8 {
			a, b := next(state, lane), next(state, lane)
			dst[2*lane], dst[16+2*lane] = boxMuller(uint32(a), uint32(b))
			dst[2*lane+1], dst[17+2*lane] = boxMuller(uint32(a>>32), uint32(b>>32))
		}
	}
}

// boxMuller spends 39 bits on the radius, 23 on an angle within ±π/2, and one on
// the side.
func boxMuller(a, b uint32) (x, y float64) {
	// The uniform number is 2^−k m, with m near 1.
	root := math.Float32bits(math.Sqrt2 / 2)
	word := math.Float32bits(step(float32(b&0x1fe|1), 0x1p-9, float32(int32(a>>1)))) - root
	k := float32(31 - int32(word)>>23)
	m := math.Float32frombits(word&(1<<23-1) + root)
	s := (m - 1) / (m + 1)
	q := s * s
	series := step(step(step(step(-4.0/9, q, -4.0/7), q, -4.0/5), q, -4.0/3), q, -4)
	r := float64(float32(math.Sqrt(float64(step(k, 2*math.Ln2, float32(s*series))))))

	angle := float32(int32(b)>>8|1) * (math.Pi * 0x1p-24)
	q = angle * angle
	cos := step(step(step(1.0/479001600, q, -1.0/3628800), q, 1.0/40320), q, -1.0/720)
	cos = step(step(step(cos, q, 1.0/24), q, -1.0/2), q, 1)
	sin := step(step(step(-1.0/39916800, q, 1.0/362880), q, -1.0/5040), q, 1.0/120)
	sin = angle * step(step(sin, q, -1.0/6), q, 1)
	return r * float64(math.Float32frombits(math.Float32bits(cos)^b<<31)), r * float64(sin)
}

// step returns p·x + c. The conversion forbids fusing, which only some processors do.
func step(p, x, c float32) float32 { return float32(p*x) + c }
