package main

import (
	"fmt"
	"os"
	"strconv"
)

var dbg, _ = strconv.Atoi(os.Getenv("DBG"))

func trace(p *plant, o []*owner, t int, x, truth []float64) {
	if dbg == 0 || t%dbg != 0 {
		return
	}
	sl := []float64{}
	for k := range truth {
		sl = append(sl, (p.limit[k]-truth[k])/p.noise[k])
	}
	s := o[0].agent.Status()
	fmt.Printf("%d x=%.2f slack=%.1f top=%.2f %s %v\n", t, x, sl, p.top(t)[0], s.Phase, len(s.Warnings))
}
