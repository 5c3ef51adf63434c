package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vec     = reg.VecVirtual
	integer = reg.GPVirtual
	mask    = reg.Register // a vector in AVX2, an opmask in AVX-512
)

// An emitter writes one kernel, at one width at a time.
type emitter struct {
	*build.Context
	lanes  int
	labels int
	data   operand.Mem
	pool   map[uint64]int // a constant's offset in data

	// The place that the innermost loop has reached.
	index integer
	shift int  // vectors past index, in an unrolled loop
	piece int  // the lanes that exist, near the end of a loop; else 0
	live  mask // the lanes that exist, in a span's last vector; else nil
}

func (e *emitter) wide() bool { return e.lanes == 8 }

func (e *emitter) vec() vec {
	if e.wide() {
		return e.ZMM()
	}
	return e.YMM()
}

// overwrote says that the last instruction set all of v, and read none of it. Else the
// allocator would keep a register for v from the start of the kernel.
func (e *emitter) overwrote(v vec) {
	functions := must(e.Result()).Functions()
	nodes := functions[len(functions)-1].Nodes
	last := nodes[len(nodes)-1].(*ir.Instruction)
	last.Inputs = slices.DeleteFunc(slices.Clone(last.Inputs), func(op operand.Op) bool { return op == v })
	last.Outputs = []operand.Op{v}
}

func (e *emitter) label() operand.LabelRef {
	e.labels++
	return operand.LabelRef(fmt.Sprint("l", e.labels))
}

func (e *emitter) mark(l operand.LabelRef) { e.Label(string(l)) }

// rampBytes is the size of the table, four lanes on and four off, from which
// AVX2 loads its masks.
const rampBytes = 64

func (e *emitter) startPool() {
	e.data = e.StaticGlobal("data")
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range [...]uint64{math.MaxUint64, 0} {
		for range 4 {
			e.AppendDatum(operand.U64(word))
		}
	}
}

func (e *emitter) broadcast(from operand.Op) vec {
	v := e.vec()
	e.VBROADCASTSD(from, v)
	return v
}

// bits returns a vector with word in every lane.
func (e *emitter) bits(word uint64) vec {
	if _, ok := e.pool[word]; !ok {
		e.pool[word] = rampBytes + 8*len(e.pool)
		e.AppendDatum(operand.U64(word))
	}
	return e.broadcast(e.data.Offset(e.pool[word]))
}

// number returns a vector with x in every lane.
func (e *emitter) number(x float64) vec { return e.bits(math.Float64bits(x)) }

// scalar returns a vector with a float64 parameter in every lane.
func (e *emitter) scalar(name string) vec { return e.broadcast(must(e.Param(name).Resolve()).Addr) }

// word loads an int or a pointer parameter.
func (e *emitter) word(name string) integer { return e.Load(e.Param(name), e.GP64()).(integer) }

// slice returns the address of a slice parameter's first element.
func (e *emitter) slice(name string) integer { return e.Load(e.Param(name).Base(), e.GP64()).(integer) }

// length returns the length of a slice parameter.
func (e *emitter) length(name string) integer { return e.Load(e.Param(name).Len(), e.GP64()).(integer) }

// result returns the first lane of v from the kernel.
func (e *emitter) result(v vec) { e.VMOVSD(v.AsX(), must(e.ReturnIndex(0).Resolve()).Addr) }

func (e *emitter) zeroInteger() integer {
	i := e.GP64()
	e.XORL(i.As32(), i.As32())
	return i
}

func (e *emitter) copyInteger(from operand.Op) integer {
	i := e.GP64()
	e.MOVQ(from, i)
	return i
}

// element is the address of base[i].
func element(base, i integer) operand.Mem { return operand.Mem{Base: base, Index: i, Scale: 8} }
