package kernel

// Prefetch asks the processor to bring x into its cache, and does not wait.
func Prefetch(x []float64) { prefetch(x) }

func prefetchGo([]float64) {}
