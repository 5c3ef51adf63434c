package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

func available() float64 {
	return system{os.DirFS("/")}.available(read("/memory/classes/heap/free:bytes"), read("/memory/classes/heap/released:bytes"))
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
		s.container(field(status, "RssAnon:", 0)*kB),
	)
}

// A controller names the files of one version of control groups.
type controller struct {
	root, usage  string
	limits, idle []string // idle labels what the kernel frees when it must, in memory.stat
}

var (
	// Past memory.high a process is not killed, but slowed to a halt.
	version2 = controller{"sys/fs/cgroup", "memory.current", []string{"memory.max", "memory.high"}, []string{"active_file", "inactive_file", "slab_reclaimable"}}
	version1 = controller{"sys/fs/cgroup/memory", "memory.usage_in_bytes", []string{"memory.limit_in_bytes"}, []string{"total_active_file", "total_inactive_file"}}
)

// container returns the least room in the process's control group and its parents, given its own use.
func (s system) container(own float64) float64 {
	least := math.Inf(1)
	for line := range strings.Lines(s.read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		c := version2
		if strings.Contains(controllers, "memory") {
			c = version1
		} else if controllers != "" {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			least = min(least, s.room(c, path.Join(c.root, group), own))
			if group == "/" {
				break
			}
		}
	}
	return least
}

// room returns what a group's limits leave, after its other processes and files in memory.
func (s system) room(c controller, dir string, own float64) float64 {
	limit := math.Inf(1)
	for _, name := range c.limits {
		limit = min(limit, field(s.read(path.Join(dir, name)), "", limit))
	}
	if math.IsInf(limit, 1) {
		return limit
	}
	used, stat := field(s.read(path.Join(dir, c.usage)), "", 0), "\n"+s.read(path.Join(dir, "memory.stat"))
	for _, label := range c.idle {
		used -= field(stat, "\n"+label+" ", 0)
	}
	return limit - max(used, own)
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
