package transport

import (
	"math"

	"github.com/tatonne/tatonne/internal/numeric/kernel"
	"github.com/tatonne/tatonne/set"
)

// A mailbox holds a block's messages until they are due, in memory that follows
// their number.
//
// It is a timing wheel. A message due within nearSlots rounds goes into the
// queue of its round. A later one waits in the queue of its epoch, and moves to
// the near wheel as the epoch begins. Queues are chains of chunks from one free
// list, so both writing and reading stream through memory.
//
// A record is a header, with the player and the delay, and then the values. In
// the far wheel the due round comes first.
type mailbox struct {
	shape     set.Layout
	rounds    int
	chunkSize int
	chunks    int // made so far
	free      *chunk
	reading   *chunk // the chunk that open or more returned last
	near      [nearSlots]queue
	far       *[farSlots]queue
}

const (
	nearSlots = 256
	farSlots  = 1024 // of nearSlots rounds each; later messages wait out more laps

	prefetchLimit = 512 // the processor finds out longer runs of words by itself
)

type chunk struct {
	words []float64
	next  *chunk
}

type queue struct {
	tail        []float64 // the words of the last chunk, which lags until closed
	first, last *chunk
}

func pack(player, delay int) float64 { return math.Float64frombits(uint64(player) | uint64(delay)<<32) }

func unpack(header float64) (player, delay int) {
	bits := math.Float64bits(header)
	return int(uint32(bits)), int(bits >> 32)
}

func (m *mailbox) init(shape set.Layout, rounds int) {
	m.shape, m.rounds = shape, rounds
	m.chunkSize = max((shape.Size()+shape.Players())/16, 48)
	for i := range shape.Players() {
		m.chunkSize = max(m.chunkSize, 1+m.recordSize(i))
	}
}

func (m *mailbox) recordSize(player int) int {
	return 1 + m.shape.Offset(player+1) - m.shape.Offset(player)
}

// post files each player's values under its delay, and drops those due after the run.
func (m *mailbox) post(t int, values, delays []float64) {
	horizon := float64(m.rounds - t)
	for i := 0; i < len(delays); i++ {
		if m.shape.Width() == 1 {
			if i = m.postNumbers(t, values, delays, i, min(horizon, nearSlots)); i == len(delays) {
				return
			}
		}
		if delays[i] >= horizon {
			continue
		}
		delay, message := int(delays[i]), m.shape.Of(values, i)
		record := m.file(t, t+delay, 1+len(message))
		record[0] = pack(i, delay)
		copy(record[1:], message)
	}
}

// postNumbers is the hot loop of post, for messages of one number. It starts at
// player i and returns the first that needs more than a place in an open chunk.
func (m *mailbox) postNumbers(t int, values, delays []float64, i int, limit float64) int {
	values = values[:len(delays)]
	for ; uint(i) < uint(len(delays)) && delays[i] < limit; i++ {
		delay := int(delays[i])
		q := &m.near[uint(t+delay)%nearSlots]
		room := q.tail[len(q.tail):cap(q.tail)]
		if len(room) < 2 {
			break
		}
		room[0], room[1] = pack(i, delay), values[i]
		q.tail = q.tail[:len(q.tail)+2]
	}
	return i
}

// file returns the room, in round t, for a record due then or later.
func (m *mailbox) file(t, due, size int) []float64 {
	if due-t < nearSlots {
		return m.extend(&m.near[due%nearSlots], size)
	}
	if m.far == nil {
		m.far = new([farSlots]queue)
	}
	record := m.extend(&m.far[due/nearSlots%farSlots], 1+size)
	record[0] = float64(due)
	return record[1:]
}

func (m *mailbox) extend(q *queue, size int) []float64 {
	if len(q.tail)+size > cap(q.tail) {
		m.addChunk(q)
	}
	q.tail = q.tail[:len(q.tail)+size]
	return q.tail[len(q.tail)-size:]
}

func (m *mailbox) addChunk(q *queue) {
	if m.free == nil {
		m.grow()
	}
	c := m.free
	m.free, c.next = c.next, nil
	if q.first == nil {
		q.first = c
	} else {
		q.last.words, q.last.next = q.tail, c
	}
	q.last, q.tail = c, c.words[:0]
}

// grow adds an eighth to the chunks, side by side in memory.
func (m *mailbox) grow() {
	chunks := make([]chunk, 1+m.chunks/8)
	words := make([]float64, len(chunks)*m.chunkSize)
	for k := range chunks {
		chunks[k] = chunk{words[k*m.chunkSize:][:m.chunkSize:m.chunkSize], m.free}
		m.free = &chunks[k]
	}
	m.chunks += len(chunks)
}

// advance begins round t, before anything reads its queue.
func (m *mailbox) advance(t int) {
	if m.far != nil && t%nearSlots == 0 {
		m.beginEpoch(t)
	}
}

// idle reports whether no message waits for round t.
func (m *mailbox) idle(t int) bool { return m.near[uint(t)%nearSlots].first == nil }

// prefetch starts to load round t's messages, and the room in the next queues,
// which have all left the cache since the block's last turn.
func (m *mailbox) prefetch(t int) {
	if m.chunkSize > prefetchLimit {
		return
	}
	for c := m.near[t%nearSlots].first; c != nil; c = c.next {
		kernel.Prefetch(c.words)
	}
	for k := 1; k < 32 && !m.idle(t+k); k++ {
		tail := m.near[(t+k)%nearSlots].tail
		kernel.Prefetch(tail[len(tail):cap(tail)])
	}
}

// open empties round t's queue and returns its first run of records, or nil.
func (m *mailbox) open(t int) []float64 { return m.read(&m.near[t%nearSlots]) }

func (m *mailbox) read(q *queue) []float64 {
	if q.first == nil {
		return nil
	}
	q.last.words, m.reading = q.tail, q.first
	*q = queue{}
	return m.reading.words
}

// more frees the run of records last returned, and returns the next, or nil.
func (m *mailbox) more() []float64 {
	done := m.reading
	m.reading, done.next, m.free = done.next, m.free, done
	if m.reading == nil {
		return nil
	}
	return m.reading.words
}

func (m *mailbox) beginEpoch(t int) {
	for words := m.read(&m.far[t/nearSlots%farSlots]); words != nil; words = m.more() {
		for len(words) > 0 {
			player, _ := unpack(words[1])
			size := m.recordSize(player)
			copy(m.file(t, int(words[0]), size), words[1:])
			words = words[1+size:]
		}
	}
}
