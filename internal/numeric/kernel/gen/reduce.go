package main

import "github.com/mmcloughlin/avo/operand"

// total sums over elements 0 to n − 1, in four chains so that no addition
// waits for the last. The term adds the present vector to a running sum.
func (e *emitter) total(n integer, term func(sum vec) vec) vec {
	sums := [4]vec{e.number(0), e.number(0), e.number(0), e.number(0)}
	e.unrolled(n, len(sums), func() { e.set(sums[e.shift], term(sums[e.shift])) })
	return e.fold(e.add(e.add(e.add(sums[2], sums[3]), sums[1]), sums[0]), e.add)
}

// foldFour returns four lanes, each the sum across one of the vectors.
func (e *emitter) foldFour(v [4]vec) operand.Op {
	if e.wide() {
		for _, whole := range v {
			high := e.vec()
			e.VEXTRACTF64X4(operand.U8(1), whole, high.AsY())
			e.VADDPD(high.AsY(), whole.AsY(), whole.AsY())
		}
	}
	first, second, crossed := v[0].AsY(), v[2].AsY(), v[1].AsY()
	e.VHADDPD(v[1].AsY(), first, first)
	e.VHADDPD(v[3].AsY(), second, second)
	e.VPERM2F128(operand.U8(0x21), second, first, crossed)
	e.VBLENDPD(operand.U8(0xc), second, first, first)
	e.VADDPD(crossed, first, first)
	return first
}

// advance moves an address on by n elements.
func (e *emitter) advance(base, n integer) { e.LEAQ(element(base, n), base) }

func init() {
	define("sum", "func(x []float64) float64", func(e *emitter) {
		x := e.slice("x")
		e.result(e.total(e.length("x"), func(sum vec) vec { return e.add(sum, e.load(x)) }))
	})

	define("dot", "func(x, y []float64) float64", func(e *emitter) {
		x, y := e.slice("x"), e.slice("y")
		e.result(e.total(e.length("x"), func(sum vec) vec { return e.fma(e.load(x), e.load(y), sum) }))
	})

	// x − x has no bit set unless x is NaN or infinite.
	define("finite", "func(x []float64) bool", func(e *emitter) {
		x, seen := e.slice("x"), e.number(0)
		e.loop(e.length("x"), func() {
			v := e.load(x)
			e.VORPD(e.sub(v, v), seen, seen)
		})
		if e.wide() {
			lanes := e.K()
			e.VPTESTMQ(seen, seen, lanes)
			e.KORTESTB(lanes, lanes)
		} else {
			e.VPTEST(seen, seen)
		}
		e.SETEQ(must(e.ReturnIndex(0).Resolve()).Addr)
	})

	// Four rows at a time share the loads of x and the work of summing across lanes.
	define("matVec", "func(dst, a, x []float64)", func(e *emitter) {
		dst, a, x, n := e.slice("dst"), e.slice("a"), e.slice("x"), e.length("x")
		fours, rest := e.length("dst"), e.length("dst")
		e.SHRQ(operand.U8(2), fours)
		e.ANDQ(operand.U8(3), rest)
		e.repeat(fours, func(integer) {
			var rows [4]integer
			var sums [4]vec
			for i := range rows {
				rows[i], sums[i] = e.copyInteger(a), e.number(0)
				e.advance(a, n)
			}
			e.span(e.zeroInteger(), n, func() {
				v := e.load(x)
				for i, row := range rows {
					e.VFMADD231PD(e.load(row), v, sums[i])
				}
			})
			e.VMOVUPD(e.foldFour(sums), operand.Mem{Base: dst})
			e.ADDQ(operand.U8(32), dst)
		})
		e.repeat(rest, func(i integer) {
			sum := e.number(0)
			e.span(e.zeroInteger(), n, func() { e.VFMADD231PD(e.load(a), e.load(x), sum) })
			e.VMOVSD(e.fold(sum, e.add).AsX(), element(dst, i))
			e.advance(a, n)
		})
	})

	// Columns go outside and rows inside, so that each sum stays in a register.
	define("vecMat", "func(dst, x, a []float64)", func(e *emitter) {
		dst, x, a, rows, n := e.slice("dst"), e.slice("x"), e.slice("a"), e.length("x"), e.length("dst")
		pairs := e.copyInteger(rows)
		e.SHRQ(operand.U8(1), pairs)
		e.span(e.zeroInteger(), n, func() {
			even, odd, row, weight := e.number(0), e.number(0), e.copyInteger(a), e.copyInteger(x)
			take := func(sum vec) {
				e.VFMADD231PD(e.broadcast(operand.Mem{Base: weight}), e.load(row), sum)
				e.advance(row, n)
				e.ADDQ(operand.U8(8), weight)
			}
			e.repeat(pairs, func(integer) { take(even); take(odd) })
			done := e.label()
			e.TESTQ(operand.U32(1), rows)
			e.JZ(done)
			take(even)
			e.mark(done)
			e.store(dst, e.add(even, odd))
		})
	})

	define("affineRows", "func(dst, scale, a, x, b []float64, c float64)", func(e *emitter) {
		dst, scale, a, x, b := e.slice("dst"), e.slice("scale"), e.slice("a"), e.slice("x"), e.slice("b")
		c, n := e.scalar("c"), e.length("a")
		e.repeat(e.length("scale"), func(i integer) {
			s := e.broadcast(element(scale, i))
			e.span(e.zeroInteger(), n, func() { e.store(dst, e.fma(s, e.fma(e.load(a), e.load(x), e.load(b)), c)) })
			e.advance(dst, n)
			e.advance(x, n)
		})
	})
}
