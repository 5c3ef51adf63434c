package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime/metrics"
	"strconv"
	"strings"
)

func available() float64 {
	idle := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(idle)
	return system{os.DirFS("/")}.available(float64(idle[0].Value.Uint64()), float64(idle[1].Value.Uint64()))
}

// A system is the root of the file system, with /proc and /sys in it.
type system struct{ fs.FS }

// available returns the least room under any cap. The heap has free bytes that it
// can use again, and released ones that still hold their addresses.
func (s system) available(free, released float64) float64 {
	const (
		kB    = 1024
		arena = 64 << 20 // the runtime reserves addresses in steps of this size
	)
	inf := math.Inf(1)
	limits, status, machine := s.read("proc/self/limits"), s.read("proc/self/status"), s.read("proc/meminfo")
	return free + min(
		(field(machine, "MemAvailable:", inf)+field(machine, "SwapFree:", 0))*kB,
		field(limits, "Max address space", inf)-field(status, "VmSize:", 0)*kB+released-arena,
		field(limits, "Max data size", inf)-field(status, "VmData:", 0)*kB+released,
		s.container()-field(status, "RssAnon:", 0)*kB,
	)
}

// container returns the least cap on the process's control group and its parents.
func (s system) container() float64 {
	least := math.Inf(1)
	for line := range strings.Lines(s.read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		root, name := "sys/fs/cgroup", "memory.max"
		if strings.Contains(controllers, "memory") {
			root, name = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if controllers != "" {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			least = min(least, field(s.read(path.Join(root, group, name)), "", least))
			if group == "/" {
				break
			}
		}
	}
	return least
}

// read returns a file's text. One that is absent sets no cap.
func (s system) read(name string) string {
	data, _ := fs.ReadFile(s, name)
	return string(data)
}

// field returns the number that follows label in text, or else fallback.
func field(text, label string, fallback float64) float64 {
	_, rest, _ := strings.Cut(text, label)
	for word := range strings.FieldsSeq(rest) {
		if x, err := strconv.ParseFloat(word, 64); err == nil {
			return x
		}
		break
	}
	return fallback
}
