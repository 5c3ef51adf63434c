package broker

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// JetStream's error codes, where its client has no names for them.
const (
	codeAccountFull      = 10002
	codeNoPeers          = 10005
	codeServerFull       = 10023
	codeMemoryFull       = 10028
	codeStorageFull      = 10047
	codeInvalidConfig    = 10052
	codeNotClustered     = 10074
	codeStoreFailed      = 10077
	codeMaxBytesRequired = 10113
	codeWrongLastSeq     = 10164
)

func code(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// Full reports whether JetStream refused for want of room: in a stream, an account or a server.
func Full(err error) bool {
	switch code(err) {
	case codeAccountFull, codeServerFull, codeMemoryFull, codeStorageFull, codeStoreFailed:
		return true
	}
	return false
}

// Overtaken reports whether a message was refused because another came first.
func Overtaken(err error) bool {
	return code(err) == jetstream.JSErrCodeStreamWrongLastSequence || code(err) == codeWrongLastSeq
}

// NeedsMaxBytes reports whether the account takes only streams with a limit on their size.
func NeedsMaxBytes(err error) bool { return code(err) == codeMaxBytesRequired }

// Permanent reports whether a request will be refused again until somebody changes
// it, or the settings of NATS.
func Permanent(err error) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	if !ok {
		return errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, jetstream.ErrInvalidStreamName)
	}
	switch api.ErrorCode {
	case codeNoPeers, jetstream.JSErrCodeStreamNameInUse: // a cluster that is starting; another client's creation
		return false
	case codeInvalidConfig, codeNotClustered, jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return true
	}
	return api.Code == 400 && !Full(err) // a bad request
}

// Explain adds a cause to the error of a request that got no answer: NATS reports a
// missing permission on the connection, and lets the request time out.
func Explain(conn *nats.Conn, err error) error {
	silent := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout)
	if last := conn.LastError(); silent && errors.Is(last, nats.ErrPermissionViolation) {
		return last
	}
	return err
}

// OpenStream returns a stream as its operator may have tuned it, or else creates it. Unless
// config names a number of replicas, it has 3 in a cluster.
func OpenStream(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, config.Name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, Explain(js.Conn(), err)
	}
	if config.Replicas == 0 && js.Conn().ConnectedClusterName() != "" {
		replicated := config
		replicated.Replicas = 3
		// A lone leaf node names a cluster too.
		if stream, err = js.CreateStream(ctx, replicated); code(err) != codeNotClustered {
			return stream, Explain(js.Conn(), err)
		}
	}
	stream, err = js.CreateStream(ctx, config)
	return stream, Explain(js.Conn(), err)
}
