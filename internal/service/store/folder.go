package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tatonne/tatonne/internal/system/wire"
)

// A mark is a file beside an embedded server's, with the last place that was acknowledged:
// a log that has lost its end looks whole. The mark is not synced, so after a power cut it
// may lag, but it is never ahead.
type mark struct{ file *os.File }

const markSuffix = ".acknowledged"

func openMark(dir, name string) (mark, error) {
	file, err := os.OpenFile(filepath.Join(dir, name+markSuffix), os.O_WRONLY|os.O_CREATE, 0o600)
	return mark{file}, err
}

// set does nothing without a file. The place is written twice, which shows up damage.
func (m mark) set(place uint64) {
	if m.file != nil {
		data := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, place), ^place)
		_, _ = m.file.WriteAt(data, 0) // the mark then lags
	}
}

func (m mark) close() { _ = m.file.Close() }

func readMark(path string) (place uint64, ok bool) {
	data, err := os.ReadFile(path)
	if len(data) == 0 {
		return 0, err == nil
	}
	r := wire.NewReader(data)
	place = r.Uint64()
	return place, r.Uint64() == ^place && r.Close() == nil
}

// CheckFolder reads every store in an embedded server's folder, before the server does.
// It accepts a last record that a crash left unfinished, and no other loss, unless told to
// salvage: then it sets aside all from the first damage on. An error changes no file.
func CheckFolder(dir string, salvage bool, log *slog.Logger) error {
	var names []string
	streams, _ := os.ReadDir(streamsFolder(dir)) // a mark tells if it should be there
	for _, stream := range streams {
		if stream.IsDir() && !strings.HasPrefix(stream.Name(), ".") {
			names = append(names, stream.Name())
		}
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), markSuffix); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		s := scan{streamFiles: streamFiles{filepath.Join(streamsFolder(dir), name), name}, mark: filepath.Join(dir, name+markSuffix)}
		if err := s.read(); err != nil {
			return err
		}
		switch advice := "No file was changed. Restore the folder from a backup, or move it away to start with no agents"; {
		case s.damage == "" && s.rest != nil:
			log.Warn("dropping a last write that was left unfinished", "stream", name, "after", s.last)
		case s.damage == "":
		case !s.loadable():
			return fatalf("%s is %w: %s. %s", dir, errDamaged, s.damage, advice)
		case !salvage:
			return fatalf("%s is %w: %s. %s, or give --salvage once to go back to write %d and lose all later ones", dir, errDamaged, s.damage, advice, s.last)
		default:
			log.Error("salvaging a damaged store; agents go back, and may play rounds again", "damage", s.damage, "to", s.last)
			if err := s.salvage(); err != nil {
				return err
			}
		}
	}
	return nil
}

var errDamaged = errors.New("damaged")

// A scan reads one store up to its first damage.
type scan struct {
	streamFiles
	mark string

	first, last uint64 // of the messages before any damage
	base        uint64 // the place of the last checkpoint among them
	torn        bool   // they are followed by the start of a record
	damage      string
	rest        []block // the first of these holds whole records up to offset
	offset      int
}

func (s *scan) loadable() bool { return s.last > 0 && s.first <= s.base+1 && s.described() }

func (s *scan) read() error {
	blocks, err := s.blocks()
	for i := 0; err == nil && i < len(blocks) && s.damage == ""; i++ {
		err = s.readBlock(blocks[i:])
	}
	if err != nil || s.damage != "" {
		return err
	}
	acknowledged, marked := readMark(s.mark)
	if !marked { // released versions kept none, and wrote a message on starting
		acknowledged, s.torn = max(s.indexed(), 1), s.torn && s.last > 0
	}
	switch {
	case s.last > 0 && !s.described():
		s.damage = s.path("meta.inf") + " is missing, or does not match its checksum"
	case s.first > s.base+1:
		s.damage = fmt.Sprintf("writes %d to %d are missing from %s", s.base+1, s.first-1, s.path("msgs"))
	case acknowledged > s.last && (!s.torn || acknowledged > s.last+1):
		s.damage = fmt.Sprintf("%s ends at write %d, but write %d was acknowledged", s.path("msgs"), s.last, acknowledged)
	}
	return nil
}

func (s *scan) readBlock(blocks []block) error {
	b := blocks[0]
	data, err := os.ReadFile(b.path)
	if err != nil || len(data) == 0 {
		return err
	}
	if s.rest != nil {
		s.damage = s.badRecord()
		return nil
	}
	_, end := subjects(s.name)
	for offset := 0; offset < len(data); {
		length := recordLength(data[offset:])
		r, ok := b.parse(data[offset:], length)
		if gap := r.place != 0 && s.last != 0 && r.place != s.last+1; !ok || gap {
			s.rest, s.offset = blocks, offset
			switch {
			case ok:
				s.damage = fmt.Sprintf("in %s, write %d follows write %d", b.path, r.place, s.last)
			case b.holdsMessage(data[offset:]):
				s.damage = s.badRecord()
			default:
				s.torn = offset+length > len(data)
			}
			return nil
		}
		if offset += length; r.place != 0 {
			s.first, s.last = cmp.Or(s.first, r.place), r.place
		}
		if string(r.subject) == end {
			m, err := decode(r.data)
			if err != nil {
				return err
			}
			s.base = m.base()
		}
	}
	return nil
}

func (s *scan) badRecord() string {
	return fmt.Sprintf("%s has a bad record at byte %d, and whole ones after it", s.rest[0].path, s.offset)
}

// salvage keeps the blocks that it cuts or drops, under another name.
func (s *scan) salvage() error {
	for i, b := range slices.Backward(s.rest) {
		data, err := os.ReadFile(b.path)
		if err == nil {
			err = os.WriteFile(strings.TrimSuffix(s.mark, markSuffix)+"."+filepath.Base(b.path)+".damaged", data, 0o600)
		}
		if err == nil && i > 0 {
			err = os.Remove(b.path)
		} else if err == nil {
			err = os.Truncate(b.path, int64(s.offset))
		}
		if err != nil {
			return err
		}
	}
	if err := os.Remove(s.indexPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(s.mark, nil, 0o600)
}
