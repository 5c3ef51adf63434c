package learn

// firstStride is the share of its set that a part covers in its first epoch.
const firstStride = 0.02

// open gives a first step to the parts whose first useful gradient has arrived.
func (l *adaptive) open(now float64, in *Arrivals) {
	l.opening = false
	for i := range l.epochs {
		if l.steps[l.parts.Offset(i)] == 0 && !l.openPart(i, now, in) {
			l.opening = true
		}
	}
}

// uphill is a gradient that favours some point of any interval but a single point.
var uphill = [...]float64{1}

// openPart reports whether the arrivals gave part i its units, and so a step.
func (l *adaptive) openPart(i int, now float64, in *Arrivals) bool {
	player := i
	if len(in.Count) < len(l.epochs) {
		player = l.boxes.Shape.Owner(i)
	}
	count := in.Count[player]
	if count == 0 {
		return false
	}
	lo, hi := l.parts.Offset(i), l.parts.Offset(i+1)
	part, x, work := l.part(i), l.x[lo:hi], l.work[lo:hi]
	step := crossing(part, in.Sum[lo:hi], x, work) * count
	if step == 0 {
		if len(x) > 1 || crossing(part, uphill[:], x, work) > 0 {
			return false
		}
		step = 1 // the set is a single point, so stop waiting
	}
	s := &l.epochs[i]
	*s = epoch{lag: in.Age[player] / count, straightness: 1, turned: now - 1}
	l.begin(i, now-1, 0)
	l.next = 0
	for k := lo; k < hi; k++ {
		l.steps[k], l.from[k], l.home[k] = firstStride*step/s.length, l.x[k], l.x[k]
	}
	return true
}
