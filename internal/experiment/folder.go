package experiment

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/tatonne/tatonne/internal/system/outfile"
)

// The files of a folder. The journal is the truth, and the table is made from it.
const (
	manifestFile = "sweep.json"
	journalFile  = "journal.jsonl"
	tableFile    = "runs.csv"
	lockFile     = ".lock"
)

// A Folder keeps a sweep's runs on disk, so that it can resume after a kill. It is
// not safe for concurrent use.
type Folder struct {
	dir     string
	lock    *flock.Flock
	journal *os.File
	results *Results
	due     time.Time // of the next sync
	stale   error
}

// OpenFolder opens or creates the folder of a job, and adds the runs that it holds
// to the results.
func OpenFolder(dir string, job *Job, results *Results) (*Folder, error) {
	f := &Folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile)), results: results}
	if err := f.open(job); err != nil {
		_ = f.journal.Close()
		_ = f.lock.Close()
		return nil, fmt.Errorf("cannot keep this sweep in %s: %w", dir, err)
	}
	return f, nil
}

// Begun reports whether dir holds a sweep.
func Begun(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestFile))
	return dir != "" && err == nil
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Folder) open(job *Job) error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	if held, err := f.lock.TryLock(); err != nil {
		return err
	} else if !held {
		return errors.New("another sweep is running there")
	}
	err := checkManifest(f.path(manifestFile), job)
	if errors.Is(err, fs.ErrNotExist) {
		err = f.claim(job)
	}
	if err != nil {
		return err
	}
	if f.journal, err = os.OpenFile(f.path(journalFile), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	return f.replay()
}

func (f *Folder) claim(job *Job) error {
	for _, name := range []string{journalFile, tableFile} {
		if _, err := os.Lstat(f.path(name)); err == nil {
			return fmt.Errorf("it has a %s that no sweep claims; choose another folder", name)
		}
	}
	return writeManifest(f.path(manifestFile), job)
}

// replay reads the journal, and cuts off what follows its last whole line, as a kill or a
// power cut leaves it. Any run that is lost is done again.
func (f *Folder) replay() error {
	var read, whole int64
	for lines := bufio.NewReader(f.journal); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		}
		read += int64(len(line))
		if run := (Run{}); err == nil && json.Unmarshal(line, &run) == nil {
			whole, err = read, f.results.Add(run)
		}
		if err != nil {
			return err
		}
	}
	_, err := f.journal.Seek(whole, io.SeekStart)
	return errors.Join(err, f.journal.Truncate(whole))
}

// Add writes a run to the folder, and adds it to the results.
func (f *Folder) Add(run Run) error {
	if !f.results.Wants(run.Index) {
		return nil
	}
	if err := json.NewEncoder(f.journal).Encode(run); err != nil {
		return err
	}
	if err := f.results.Add(run); err != nil || time.Now().Before(f.due) {
		return err
	}
	return f.sync()
}

// sync brings the disk and the table up to date, and puts the next sync off for
// long enough that they take a twentieth of the time at most.
func (f *Folder) sync() error {
	start := time.Now()
	defer func() { f.due = time.Now().Add(max(20*time.Since(start), 250*time.Millisecond)) }()
	if err := f.journal.Sync(); err != nil {
		return err
	}
	f.stale = f.writeTable() // the journal has the runs, and the next sync tries again
	return nil
}

func (f *Folder) writeTable() error {
	table, err := outfile.Create(f.path(tableFile), nil)
	if err != nil {
		return err
	}
	defer table.Discard()
	if err := f.results.WriteCSV(table); err != nil {
		return err
	}
	return table.Commit()
}

// Close completes the table, if it can, and frees the folder.
func (f *Folder) Close() error { return errors.Join(f.sync(), f.journal.Close(), f.lock.Close()) }

// Stale returns why the table could not be replaced when that was last tried, or nil.
func (f *Folder) Stale() error { return f.stale }
