package main

import "github.com/mmcloughlin/avo/operand"

func init() {
	define("prefetch", "func(x []float64)", func(e *emitter) {
		x, lines := e.slice("x"), e.length("x")
		e.ADDQ(operand.U8(7), lines)
		e.SHRQ(operand.U8(3), lines)
		e.repeat(lines, func(integer) {
			e.PREFETCHT0(operand.Mem{Base: x})
			e.ADDQ(operand.U8(64), x)
		})
	})
}
