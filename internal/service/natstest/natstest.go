// Package natstest runs NATS servers for tests, in the process and on loopback, with
// links that a test can cut.
package natstest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tatonne/tatonne/internal/system/testenv"
)

// A Node is a server with JetStream. It does not sync each write, which only a power cut would tell.
type Node struct {
	*server.Server
	Dir string // of JetStream's files

	tb       testing.TB
	port     int
	settings string
}

// Start runs a node until the test ends. The settings are those of a NATS configuration file.
func Start(tb testing.TB, settings string) *Node {
	tb.Helper()
	n := &Node{tb: tb, Dir: tb.TempDir(), port: testenv.FreePorts(1)[0], settings: settings}
	n.Start()
	tb.Cleanup(n.Stop)
	return n
}

// Start starts a node that was stopped, at the same address.
func (n *Node) Start() {
	path := filepath.Join(n.tb.TempDir(), "nats.conf")
	config := fmt.Sprintf("listen: %q\njetstream: {}\n%s\nstore_dir: %q", n.Address(), n.settings, n.Dir)
	check(n.tb, os.WriteFile(path, []byte(config), 0o600))
	options, err := server.ProcessConfigFile(path)
	check(n.tb, err)
	options.NoSigs, options.NoLog = true, true
	n.Server, err = server.NewServer(options)
	check(n.tb, err)
	if n.Server.Start(); !n.ReadyForConnections(time.Minute) {
		n.tb.Fatal("NATS did not start")
	}
}

// Stop returns when the node has let go of its files.
func (n *Node) Stop() {
	n.Shutdown()
	n.WaitForShutdown()
}

// Address returns HOST:PORT.
func (n *Node) Address() string { return fmt.Sprint("127.0.0.1:", n.port) }

// Account returns the settings that put every client in an account with these JetStream limits.
func Account(limits string) string {
	return fmt.Sprintf("accounts: {a: {jetstream: {%s}, users: [{user: u}]}}\nno_auth_user: u", limits)
}

// A Cluster is three nodes, named n0 to n2.
type Cluster struct {
	Nodes [3]*Node
	links [3][3]*Link // from one node to another
}

// StartCluster runs a cluster until the test ends.
func StartCluster(tb testing.TB) *Cluster {
	tb.Helper()
	c, ports := new(Cluster), testenv.FreePorts(3)
	nowhere := NewLink(tb, "") // what nodes tell each other of their addresses must not get round the links
	for i := range c.Nodes {
		var routes []string
		for j, port := range ports {
			if j != i {
				c.links[i][j] = NewLink(tb, fmt.Sprint("127.0.0.1:", port))
				routes = append(routes, strconv.Quote("nats://"+c.links[i][j].Address()))
			}
		}
		c.Nodes[i] = Start(tb, fmt.Sprintf(`server_name: n%d
			cluster: {name: c, listen: "127.0.0.1:%d", advertise: %q, pool_size: -1, compression: off, routes: [%s]}`, i, ports[i], nowhere.Address(), strings.Join(routes, ", ")))
	}
	return c
}

// Cut stops all traffic between two nodes, in silence.
func (c *Cluster) Cut(i, j int) {
	c.links[i][j].Hold()
	c.links[j][i].Hold()
}

// Heal ends every cut. What was held up arrives late, or is dropped with its connection.
func (c *Cluster) Heal(drop bool) {
	for _, links := range c.links {
		for _, link := range links {
			if link != nil {
				link.Release(drop)
			}
		}
	}
}

// Leader returns a node that takes itself for a stream's leader, or −1.
func (c *Cluster) Leader(stream string) int {
	for i, n := range c.Nodes {
		if n.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
			return i
		}
	}
	return -1
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
