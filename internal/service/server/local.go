package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tatonne/tatonne"
	"github.com/tatonne/tatonne/param"
)

// ServeLocal keeps agents in memory for one client, until in ends. Requests and replies
// are those of the HTTP API, one to a line, which is several times as fast:
//
//	TAG METHOD PATH BODY
//	TAG STATUS BODY
//
// Of config it uses only Version and Log.
func ServeLocal(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	s, agents := &Server{config: config}, localAgents{}
	s.do = agents.do
	mux, _ := s.agentRoutes(agents.create)
	lines, reply := bufio.NewReader(in), &lineWriter{header: http.Header{}}
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var fields [4][]byte
		copy(fields[:], bytes.SplitN(bytes.TrimSpace(line), []byte(" "), len(fields)))
		request := http.Request{
			Method: string(fields[1]), URL: &url.URL{Path: string(fields[2])},
			Body: io.NopCloser(bytes.NewReader(fields[3])), ContentLength: int64(len(fields[3])),
		}
		reply.begin(fields[0])
		mux.ServeHTTP(reply, request.WithContext(ctx))
		if _, err := out.Write(append(reply.line, '\n')); err != nil {
			return err
		}
	}
}

type localAgents map[string]*live

func (agents localAgents) do(name string, op operation) error {
	if l := agents[name]; l != nil {
		return op(l)
	}
	return op(new(live))
}

func (agents localAgents) create(ctx context.Context, in *createRequest) (*reply[State], error) {
	if agents[in.Name] != nil {
		return nil, fmt.Errorf("%w; choose another name than %q", errDiffers, in.Name)
	} else if in.Body.Fleet != nil {
		return nil, param.Errorf("fleet", "members talk through their servers, so put this agent on one; see tatonne serve")
	} else if err := checkLimits(&in.Body); err != nil {
		return nil, err
	}
	agent, err := tatonne.NewContext(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	agents[in.Name] = &live{agent: agent}
	return &reply[State]{State{in.Name, agent.Status()}}, nil
}

// A lineWriter makes a reply into a line. Every handler gives its status first.
type lineWriter struct {
	header http.Header
	line   []byte
}

func (w *lineWriter) begin(tag []byte) {
	clear(w.header)
	w.line = append(append(w.line[:0], tag...), ' ')
}

func (w *lineWriter) Header() http.Header { return w.header }

func (w *lineWriter) WriteHeader(status int) {
	w.line = append(strconv.AppendInt(w.line, int64(status), 10), ' ')
}

func (w *lineWriter) Write(body []byte) (int, error) {
	for part := range bytes.SplitSeq(body, []byte("\n")) {
		w.line = append(w.line, part...)
	}
	return len(body), nil
}
