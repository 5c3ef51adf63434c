package experiment

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"

	"github.com/tatonne/tatonne/internal/format/document"
	"github.com/tatonne/tatonne/internal/system/outfile"
)

// folderVersion is the format of a folder's manifest and journal.
const folderVersion = 1

// A manifest says which sweep a folder belongs to.
type manifest struct {
	Version int `json:"version"`
	Job
	Digests map[string]string `json:"sha256"`
}

func writeManifest(path string, job *Job) error {
	text, err := json.MarshalIndent(manifest{folderVersion, *job, job.digests()}, "", "  ")
	if err != nil {
		return err
	}
	return outfile.Write(path, nil, append(text, '\n'))
}

func checkManifest(path string, job *Job) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil || m.Version < 1 {
		return fmt.Errorf("its %s is not a sweep's; choose another folder", manifestFile)
	}
	var differs string
	switch {
	case m.Version > folderVersion:
		return fmt.Errorf("it has format %d, from a later release; this one reads format %d", m.Version, folderVersion)
	case !sameYAML(m.Scenario, job.Scenario):
		differs = "another scenario"
	case fmt.Sprintf("%q", m.Vary) != fmt.Sprintf("%q", job.Vary):
		differs = fmt.Sprintf("--vary %q", m.Vary)
	case m.Seeds != job.Seeds:
		differs = fmt.Sprint("--seeds ", m.Seeds)
	case m.Tolerance != job.Tolerance:
		differs = "another --tolerance"
	case !maps.Equal(m.Digests, job.digests()):
		differs = "other data files"
	default:
		return nil
	}
	return fmt.Errorf("it belongs to another sweep, with %s; choose another folder", differs)
}

// sameYAML looks past layout and the order of keys.
func sameYAML(a, b string) bool {
	if a == b {
		return true
	}
	first, errA := document.Parse("", a)
	second, errB := document.Parse("", b)
	return errA == nil && errB == nil && reflect.DeepEqual(first.Plain(), second.Plain())
}
