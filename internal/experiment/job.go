package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tatonne/tatonne/internal/system/wire"
	"github.com/tatonne/tatonne/scenario"
)

// A Job is a plan as plain data, which can be stored or sent to another machine.
type Job struct {
	Scenario  string          `json:"scenario"` // YAML
	Vary      []string        `json:"vary"`     // the axes of a [Grid]
	Seeds     int             `json:"seeds"`
	Tolerance float64         `json:"tolerance,omitempty"`
	Curves    bool            `json:"-"`
	Files     scenario.Bundle `json:"-"` // every data file that any cell reads
}

// Plan returns the job's plan. It reads no file but those of the job.
func (j *Job) Plan() (*Plan, error) {
	doc, err := scenario.Parse("scenario", []byte(j.Scenario), j.Files)
	if err != nil {
		return nil, err
	}
	cells, err := Grid(doc, j.Vary...)
	return &Plan{Cells: cells, Seeds: j.Seeds, Tolerance: j.Tolerance, Curves: j.Curves}, err
}

// Encode returns the job as bytes, which are the same for equal jobs.
func (j *Job) Encode() []byte {
	settings, _ := json.Marshal(encodedJob{*j, j.Curves}) // its numbers are finite
	b := wire.AppendBytes(nil, settings)
	for _, name := range slices.Sorted(maps.Keys(j.Files)) {
		b = wire.AppendBytes(wire.AppendBytes(b, name), j.Files[name])
	}
	return b
}

type encodedJob struct {
	Job
	Curves bool `json:"curves"`
}

// DecodeJob reads what [Job.Encode] wrote. The job keeps data.
func DecodeJob(data []byte) (*Job, error) {
	r, e := wire.NewReader(data), encodedJob{Job: Job{Files: scenario.Bundle{}}}
	err := json.Unmarshal(r.Bytes(), &e)
	for e.Job.Curves = e.Curves; r.More(); {
		name := string(r.Bytes())
		e.Files[name] = r.Bytes()
	}
	return &e.Job, errors.Join(err, r.Close())
}

// digests returns the SHA-256 sum of each data file.
func (j *Job) digests() map[string]string {
	digests := map[string]string{}
	for name, data := range j.Files {
		sum := sha256.Sum256(data)
		digests[name] = hex.EncodeToString(sum[:])
	}
	return digests
}

// ID returns a name that only equal jobs share.
func (j *Job) ID() string {
	hash, digests := sha256.New(), j.digests()
	fmt.Fprintf(hash, "%q %q %d %v %t", j.Scenario, j.Vary, j.Seeds, j.Tolerance, j.Curves)
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		fmt.Fprintf(hash, " %q %s", name, digests[name])
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
