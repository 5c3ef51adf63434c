package natstest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A Link carries TCP connections to an address, and can hold their bytes up.
type Link struct {
	listener net.Listener
	held     atomic.Bool
	budget   atomic.Int64 // the bytes after which it holds by itself, if positive
	conns    sync.Map
}

// NewLink returns a link that lasts until the test ends. With no target, it hangs up.
func NewLink(tb testing.TB, target string) *Link {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	l := &Link{listener: listener}
	tb.Cleanup(func() {
		_ = listener.Close()
		l.Hold()
		l.Release(true)
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if target == "" {
				_ = near.Close()
			} else if far, err := net.Dial("tcp", target); err != nil {
				_ = near.Close()
			} else {
				go l.carry(near, far)
				go l.carry(far, near)
			}
		}
	}()
	return l
}

func (l *Link) carry(to, from net.Conn) {
	l.conns.Store(to, nil)
	defer l.conns.Delete(to)
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if left := l.budget.Add(-int64(n)); left <= 0 && left+int64(n) > 0 {
			l.Hold()
		}
		for l.held.Load() {
			time.Sleep(time.Millisecond)
		}
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			return
		}
	}
}

// Address returns where to connect.
func (l *Link) Address() string { return l.listener.Addr().String() }

// Hold stops the bytes.
func (l *Link) Hold() { l.held.Store(true) }

// HoldAfter stops the bytes when so many more have passed.
func (l *Link) HoldAfter(bytes int64) { l.budget.Store(bytes) }

// Held reports whether the bytes are stopped.
func (l *Link) Held() bool { return l.held.Load() }

// Release lets the bytes go on, or drops the connections that were held.
func (l *Link) Release(drop bool) {
	if drop && l.Held() {
		for conn := range l.conns.Range {
			_ = conn.(net.Conn).Close()
		}
	}
	l.held.Store(false)
}
