package store

import (
	"maps"
	"slices"
	"sync"
)

// A table is the map as of some place in the log.
type table struct {
	mu      sync.RWMutex
	entries map[string]Entry
	sorted  []string // the keys, or nil if they have changed
	stats   Stats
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
	return t.entries[key]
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
func (t *table) update(place uint64, records []byte) (won []bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stats.Commits++
	err = eachRecord(records, func(key []byte, base uint64, patch []byte) error {
		old := t.entries[string(key)]
		if won = append(won, old.Version == base); old.Version != base {
			return nil
		}
		value, err := patched(old.Value, patch)
		if err == nil {
			t.set(string(key), old, Entry{value, place})
		}
		return err
	})
	return won, err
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

// reset replaces the map by a checkpoint's.
func (t *table) reset(records []byte) error {
	fresh := table{entries: map[string]Entry{}}
	err := eachRecord(records, func(key []byte, version uint64, value []byte) error {
		fresh.set(string(key), Entry{}, Entry{slices.Clone(value), version})
		return nil
	})
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	fresh.stats.Commits = t.stats.Commits
	t.entries, t.sorted, t.stats = fresh.entries, nil, fresh.stats
	return nil
}

func (t *table) clone() map[string]Entry {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return maps.Clone(t.entries)
}
