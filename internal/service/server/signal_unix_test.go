//go:build unix

package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
)

// A supervisor's SIGTERM waits for a slow request, and a person's Ctrl-C does not.
func TestSignalsAndRequestsInFlight(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		p, body := spawnServer(t, "--data", t.TempDir()), "{"+box+"}"
		address := strings.TrimPrefix(p.address(), "http://")
		conn := must(net.Dial("tcp", address))
		defer conn.Close()
		replies := bufio.NewReader(conn)
		status := func() int {
			reply, err := http.ReadResponse(replies, nil)
			if err != nil {
				return 0
			}
			defer reply.Body.Close()
			return reply.StatusCode
		}
		fmt.Fprintf(conn, "PUT /v1/agents/a HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
		if got := status(); got != http.StatusContinue {
			t.Fatalf("the request began with status %d", got)
		}
		_ = p.cmd.Process.Signal(signal)
		want := 0
		if signal == syscall.SIGTERM {
			await(t, "the listener to close", func() bool {
				other, err := net.Dial("tcp", address)
				return err != nil || other.Close() != nil
			})
			must(io.WriteString(conn, body))
			want = http.StatusOK
		}
		got := status()
		if p.ended.Wait(); got != want || !p.cmd.ProcessState.Success() {
			t.Errorf("after %v the request got %d, not %d, and the server ended with %v", signal, got, want, p.cmd.ProcessState)
		}
	}
}
