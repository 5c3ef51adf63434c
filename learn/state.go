package learn

// column passes one number of each record to field, as [Stateful] describes. Work
// is at least as long as the records.
func column[R any](field func(string, []float64), name string, records []R, work []float64, of func(*R) *float64) {
	for i := range records {
		work[i] = *of(&records[i])
	}
	field(name, work[:len(records)])
	for i := range records {
		*of(&records[i]) = work[i]
	}
}
