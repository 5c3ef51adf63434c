//go:build !linux && !darwin && !windows

package memory

import "math"

func available() float64 { return math.MaxInt }
