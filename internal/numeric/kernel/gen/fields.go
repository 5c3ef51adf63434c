package main

import "github.com/mmcloughlin/avo/gotypes"

// A review reaches the fields of the structs s, r and m that a stage takes. They
// outnumber the registers, so each address is loaded where it is used.
type review struct {
	*emitter
	structs map[string]gotypes.Component
	lo      integer
}

func (e *emitter) review(structs ...string) review {
	v := review{e, map[string]gotypes.Component{}, e.word("lo")}
	for _, name := range structs {
		v.structs[name] = e.Dereference(e.Param(name))
	}
	return v
}

// column returns the address of s.name[lo].
func (v review) column(name string) integer {
	base := v.Load(v.structs["s"].Field(name).Base(), v.GP64()).(integer)
	v.LEAQ(element(base, v.lo), base)
	return base
}

func (v review) get(name string) vec    { return v.load(v.column(name)) }
func (v review) put(name string, x vec) { v.store(v.column(name), x) }

// foresee asks for the next batch's part of some columns. They are too many, and a batch of
// each too short, for the processor to see that coming.
func (v review) foresee(names ...string) {
	for _, name := range names {
		if v.piece == 0 {
			v.PREFETCHT0(v.here(v.column(name)).Offset(8 * units))
		}
	}
}

// update is put in some lanes.
func (v review) update(lanes mask, name string, x vec) {
	column := v.column(name)
	v.store(column, v.choose(lanes, x, v.load(column)))
}

// array returns the address of m.name.
func (v review) array(name string) integer {
	base := v.GP64()
	v.LEAQ(must(v.structs["m"].Field(name).Index(0).Resolve()).Addr, base)
	return base
}

func (v review) motion(name string) vec  { return v.load(v.array(name)) }
func (v review) note(name string, x vec) { v.store(v.array(name), x) }

func (v review) argument(name string) vec { return v.load(v.slice(name)) }

func (v review) constant(name string) vec {
	return v.broadcast(must(v.structs["r"].Field(name).Resolve()).Addr)
}

func (v review) times(c float64, x vec) vec            { return v.mul(v.number(c), x) }
func (v review) inverse(x vec) vec                     { return v.div(v.number(1), x) }
func (v review) is(x vec, p predicate, c float64) mask { return v.compare(x, p, v.number(c)) }
