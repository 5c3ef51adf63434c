package server_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tatonne/tatonne/internal/service/server"
)

// These benchmarks drive a server in a process of its own, and report their own
// figures, so run them with -benchtime 1x.

const connections = 64

func populate(api *client, agents int) {
	crowd(connections, func(worker int) {
		for i := worker; i < agents; i += connections {
			api.create(fmt.Sprint(i), "{"+box+"}")
		}
	})
}

// load plays and answers rounds, with each agent in turn, and returns the requests a second.
func load(api *client, agents, rounds int) float64 {
	var next atomic.Int64
	start := time.Now()
	crowd(connections, func(int) {
		for i := int(next.Add(1)); i <= rounds; i = int(next.Add(1)) {
			name := fmt.Sprint(i % agents)
			api.observe(name, gradient(api.act(name).Round, float64(i%7)-3.1, float64(i%5)-1.9))
		}
	})
	return 2 * float64(rounds) / time.Since(start).Seconds()
}

// memory returns a field of the process's status, in megabytes.
func (p *process) memory(field string) (size float64) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)))), field+":")
	must(fmt.Sscan(rest, &size))
	return size * 1024 / 1e6
}

func diskUse(dir string) (megabytes float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // files come and go
			megabytes += float64(info.Size()) / 1e6
		}
		return nil
	})
	return megabytes
}

func BenchmarkThroughput(b *testing.B) {
	const agents, turns, rounds = 1000, 4, 20_000
	durable, bare := spawnServer(b, "--data", b.TempDir()).client(), spawn(b, "echo").client()
	populate(durable, agents)
	for b.Loop() {
		var ours, echo float64
		for range turns { // in turns, so that both meet the same machine
			echo += load(bare, agents, rounds) / turns
			ours += load(durable, agents, rounds) / turns
		}
		b.ReportMetric(ours, "durable/s")
		b.ReportMetric(echo, "echo/s")
		b.ReportMetric(ours/echo, "ratio")
	}
}

func BenchmarkManyAgents(b *testing.B) {
	const agents = 100_000
	for b.Loop() {
		dir := b.TempDir()
		p := spawnServer(b, "--data", dir)
		api := p.client()
		populate(api, agents)
		load(api, agents, agents)
		b.ReportMetric(p.memory("VmHWM"), "peak-MB")
		b.ReportMetric(diskUse(dir), "disk-MB")
		p.kill()
		start := time.Now()
		p.start()
		b.ReportMetric(time.Since(start).Seconds(), "restart-s")
		if state := ask[server.State](api, "GET", "0", ""); state.Received != 1 {
			b.Errorf("after the restart: %+v", state)
		}
	}
}

// BenchmarkMillionRounds reports the most memory and disk in use during the second
// tenth of a million rounds, and during the last.
func BenchmarkMillionRounds(b *testing.B) {
	const agents, steps = 1000, 200
	for b.Loop() {
		dir := b.TempDir()
		p := spawnServer(b, "--data", dir)
		api := p.client()
		populate(api, agents)
		var memory, disk [10]float64
		for step := range steps {
			load(api, agents, 1_000_000/steps)
			tenth := 10 * step / steps
			memory[tenth], disk[tenth] = max(memory[tenth], p.memory("VmRSS")), max(disk[tenth], diskUse(dir))
		}
		b.ReportMetric(memory[1], "early-MB")
		b.ReportMetric(memory[9], "late-MB")
		b.ReportMetric(disk[1], "early-disk-MB")
		b.ReportMetric(disk[9], "late-disk-MB")
	}
}
