package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// The race detector would sleep for a second as each command exits.
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"tatonne": func() { os.Exit(Main()) }})
}

// TestScripts runs testdata/script. Beside testscript's own commands there are:
//
//	exits STATUS tatonne ARGS...    run a command and check its exit status
//	json PATH VALUE [TOLERANCE]     check the JSON on stdout at a dotted path
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": checkJSON},
		Setup: func(env *testscript.Env) error {
			env.Setenv("TATONNE_SHARED", os.Getenv("TATONNE_SHARED"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "shared" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getenv("TATONNE_SHARED") != "" && !testing.Short(), nil // cities take minutes under the race detector
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Exec does not wrap
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		if list, ok := value.([]any); ok {
			i, err := strconv.Atoi(key)
			ts.Check(err)
			value = list[i]
		} else if value, ok = value.(map[string]any)[key]; !ok {
			ts.Fatalf("no key %s", args[0])
		}
	}
	matches := fmt.Sprint(value) == args[1]
	if len(args) > 2 {
		want, err := strconv.ParseFloat(args[1], 64)
		ts.Check(err)
		within, err := strconv.ParseFloat(args[2], 64)
		ts.Check(err)
		got, ok := value.(float64)
		matches = ok && math.Abs(got-want) <= within
	}
	if matches == negated {
		ts.Fatalf("%s is %v", args[0], value)
	}
}
