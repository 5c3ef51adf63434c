// Package outfile writes a command's output files: whole or not at all, and
// never over one of its inputs.
package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// ErrRefused marks a path that cannot take an output, which is the user's to fix.
var ErrRefused = errors.New("cannot write")

// unfinished holds the files that are neither committed nor discarded.
var unfinished sync.Map

// A File is buffered, and appears under its name only when it is committed.
type File struct {
	*bufio.Writer
	file   *os.File
	target string // empty for a pipe or a device, which is written directly
}

// Create begins the file at path, unless that is one of the inputs under any
// name. Call it before the work, so that a bad path costs nothing, and defer Discard.
func Create(path string, inputs []string) (*File, error) {
	file, target, err := open(path, inputs)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err // the path in it is the temporary one
		}
		return nil, fmt.Errorf("%w %s: %w", ErrRefused, path, err)
	}
	f := &File{bufio.NewWriterSize(file, 1<<16), file, target}
	unfinished.Store(f, nil)
	return f, nil
}

func open(path string, inputs []string) (file *os.File, target string, err error) {
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			file, err = os.OpenFile(path, os.O_WRONLY, 0)
			return file, "", err
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(old, info) {
				return nil, "", errors.New("it is an input of this command, or its standard output; choose another name")
			}
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), ".tatonne-"+rand.Text()+".tmp")
	file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return file, path, err
}

// Finish gets all that was written onto the disk, so that Commit takes no time.
func (f *File) Finish() error {
	err := f.Flush()
	if f.target == "" {
		return err
	}
	if err == nil && !isScratch(f.target) {
		err = f.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.target, err)
	}
	return nil
}

// isScratch reports whether path is in the folder TATONNE_SCRATCH, which the caller reads
// and removes at once. Waiting for the disk would take most of a small command's time.
func isScratch(path string) bool {
	dir := os.Getenv("TATONNE_SCRATCH")
	return dir != "" && strings.HasPrefix(path, dir+string(filepath.Separator))
}

// Commit puts the finished file in place.
func (f *File) Commit() error {
	defer f.Discard()
	if err := errors.Join(f.Finish(), f.file.Close()); err != nil || f.target == "" {
		return err
	}
	if err := os.Rename(f.file.Name(), f.target); err != nil {
		return fmt.Errorf("writing %s: %w", f.target, err)
	}
	return nil
}

// Discard removes what was written. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
	unfinished.Delete(f)
}

// DiscardAll discards every unfinished file, for a process that must exit at once.
func DiscardAll() {
	for f := range unfinished.Range {
		f.(*File).Discard()
	}
}

// Write creates the file at path with data in it.
func Write(path string, inputs []string, data []byte) error {
	f, err := Create(path, inputs)
	if err != nil {
		return err
	}
	_, _ = f.Write(data) // the buffer keeps an error for Commit
	return f.Commit()
}
