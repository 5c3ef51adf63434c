// Package kernel holds the vector loops in which runs spend their time. Each has
// a Go form, which is its definition, and AVX2 and AVX-512 forms written by the
// generator in gen. The forms agree to rounding, and the random ones exactly.
//
// A kernel's first slice sets the length, and may be the same slice as another
// argument unless it says otherwise. A slice that is too short is a panic.
package kernel

//go:generate go run -C gen .

import (
	"os"

	"golang.org/x/sys/cpu"
)

// A form is an instruction set that kernels are written for.
type form int

const (
	plain form = iota
	avx2
	avx512
)

func (f form) String() string { return [...]string{"go", "avx2", "avx512"}[f] }

// level is the form in use. The assembly knows the forms by their order.
var level = choose(os.Getenv("TATONNE_KERNELS"))

// choose returns the widest form that the processor has, up to the one named.
func choose(limit string) form {
	switch x := cpu.X86; {
	case limit == plain.String() || !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return plain
	case limit == avx2.String() || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL:
		return avx2
	default:
		return avx512
	}
}

// Name returns the form in use: "go", "avx2" or "avx512". The environment
// variable TATONNE_KERNELS can ask for a narrower one than the processor has.
func Name() string { return level.String() }
