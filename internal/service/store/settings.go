package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

const subjectPrefix = "tatonne.store."

// subjects returns that of a log's messages, and that of its kindEnd messages.
func subjects(name string) (log, end string) {
	return subjectPrefix + name, subjectPrefix + name + ".checkpoint"
}

// newConfig returns the settings of a new stream.
func newConfig(options Options) jetstream.StreamConfig {
	log, end := subjects(options.Name)
	return jetstream.StreamConfig{
		Name:        options.Name,
		Description: "The state of Tatonne's live agents",
		Subjects:    []string{log, end},
		Discard:     jetstream.DiscardNew,
		Duplicates:  3 * timeout,
		Replicas:    options.Replicas,
		MaxBytes:    options.MaxBytes,
		DenyDelete:  true,
	}
}

// checkConfig refuses a stream that might not keep exactly what it acknowledges.
func checkConfig(c jetstream.StreamConfig) error {
	log, end := subjects(c.Name)
	takes := func(subject string) bool {
		return slices.ContainsFunc(c.Subjects, func(filter string) bool { return server.SubjectsCollide(subject, filter) })
	}
	foreign := slices.ContainsFunc(c.Subjects, func(filter string) bool { return !strings.HasPrefix(filter, subjectPrefix) })
	var needs []string
	for need, met := range map[string]bool{
		"the subjects " + log + " and " + end + " alone": takes(log) && takes(end) && !foreign,
		"storage: file":         c.Storage == jetstream.FileStorage,
		"persist_mode: default": c.PersistMode == jetstream.DefaultPersistMode,
		"retention: limits":     c.Retention == jetstream.LimitsPolicy,
		"discard: new":          c.MaxBytes <= 0 || c.Discard == jetstream.DiscardNew,
		"no max_age, max_msgs or max_msgs_per_subject": c.MaxAge <= 0 && c.MaxMsgs <= 0 && c.MaxMsgsPerSubject <= 0,
		"no max_msg_size under 4096":                   c.MaxMsgSize <= 0 || c.MaxMsgSize >= 4096,
		"no allow_direct, no_ack or allow_msg_counter": !c.AllowDirect && !c.NoAck && !c.AllowMsgCounter,
		"no mirror, sources or subject_transform":      c.Mirror == nil && c.Sources == nil && c.SubjectTransform == nil,
		"no sealed or deny_purge":                      !c.Sealed && !c.DenyPurge,
		"a duplicate_window of 10s or more":            c.Duplicates >= 2*timeout,
	} {
		if !met {
			needs = append(needs, need)
		}
	}
	if needs == nil {
		return nil
	}
	slices.Sort(needs)
	return fatalf("the stream %q could lose agents: it needs %s. Edit it, or choose another --stream", c.Name, strings.Join(needs, "; "))
}

// A fatalError is one that no retry mends. It stops the store.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool {
	_, ok := errors.AsType[fatalError](err)
	return ok
}

func fatalf(format string, args ...any) error { return fatalError{fmt.Errorf(format, args...)} }
