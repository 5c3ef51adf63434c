package store

import (
	"maps"
	"slices"
	"sync"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// A table is the map as of some place in the log.
type table struct {
	mu      sync.RWMutex
	entries map[string]Entry
	sorted  []string // the keys, or nil if they have changed
	stats   Stats

	// A write to an absent key names the place at which it saw the key absent. It is void
	// if the key was deleted since, or a checkpoint began, which forgets deletions.
	place   uint64 // of the last commit, or of begun
	begun   uint64
	deleted map[string]uint64
}

// Stats measure a store.
type Stats struct {
	Keys    int
	Bytes   int64 // of keys and values
	Commits int64 // applied since the store was opened
}

// Get returns the key's entry as this server last knew it.
func (t *table) Get(key string) Entry {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if entry, ok := t.entries[key]; ok {
		return entry
	}
	return Entry{Version: t.place}
}

// Stats returns the present figures.
func (t *table) Stats() Stats {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.stats
}

// Keys returns in order the keys that come after a given one. Nobody may change them.
func (t *table) Keys(after string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sorted == nil {
		t.sorted = slices.Sorted(maps.Keys(t.entries))
	}
	i, found := slices.BinarySearch(t.sorted, after)
	if found {
		i++
	}
	return t.sorted[i:]
}

// update applies the records of the commit at a place in the log, and says
// which of them won.
func (t *table) update(place uint64, records []byte, legacy bool) (won []bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.place = place
	t.stats.Commits++
	err = eachRecord(records, func(key []byte, base uint64, patch []byte) error {
		old, present := t.entries[string(key)]
		wins := old.Version == base
		if !present && !legacy {
			wins = base >= max(t.begun, t.deleted[string(key)])
		}
		if won = append(won, wins); !wins {
			return nil
		}
		value, err := patched(old.Value, patch)
		if err != nil {
			return err
		}
		if t.set(string(key), old, Entry{value, place}); len(value) == 0 {
			t.deleted[string(key)] = place
		}
		return nil
	})
	return won, err
}

// begin takes in the start of a checkpoint.
func (t *table) begin(place uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.place, t.begun, t.deleted = place, place, map[string]uint64{}
}

func (t *table) set(key string, old, entry Entry) {
	t.stats.Bytes += int64(len(entry.Value) - len(old.Value))
	if len(entry.Value) == 0 {
		delete(t.entries, key)
	} else {
		t.entries[key] = entry
	}
	if added := len(t.entries) - t.stats.Keys; added != 0 {
		t.stats.Keys += added
		t.stats.Bytes += int64(added * len(key))
		t.sorted = nil
	}
}

// take adds the whole records at the start of a checkpoint's bytes, and returns the rest.
func (t *table) take(records []byte) (rest []byte) {
	for {
		r := wire.NewReader(records)
		key, version, value := r.Bytes(), r.Uvarint(), r.Bytes()
		if len(value) == 0 {
			return records
		}
		t.set(string(key), Entry{}, Entry{slices.Clone(value), version})
		records = r.Rest()
	}
}

// reset replaces the map by that of the checkpoint at a place.
func (t *table) reset(place uint64, fresh *table) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fresh.stats.Commits = t.stats.Commits
	t.entries, t.sorted, t.stats = fresh.entries, nil, fresh.stats
	t.place, t.begun, t.deleted = place, place, map[string]uint64{}
}

func (t *table) clone() map[string]Entry {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return maps.Clone(t.entries)
}
