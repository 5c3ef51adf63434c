package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/output/report"
	"github.com/tatonne/tatonne/scenario"
)

// The phases here never end, and never look at their context.
func TestAPhaseThatHearsNothingIsAbandoned(t *testing.T) {
	doc, err := scenario.Parse("s", []byte("rounds: 1"), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		timeout time.Duration // or else Ctrl-C
		drawing bool
		status  int
	}{{0, false, statusInterrupted}, {0, true, statusInterrupted}, {1, false, statusUnsettled}, {1, true, statusFailed}} {
		dir, out := t.TempDir(), new(strings.Builder)
		ctx, interrupt := context.WithCancel(t.Context())
		err := supervise(ctx, out, func(ctx context.Context) error {
			cmd := new(cobra.Command)
			cmd.SetContext(ctx)
			hang := func(*report.Result) error {
				if _, cancel := limitTime(cmd, c.timeout); c.timeout == 0 {
					cancel()
					interrupt()
				}
				<-t.Context().Done()
				return t.Context().Err()
			}
			files, err := openOutputs(cmd, doc, func(_ *cobra.Command, files *outputs) error {
				if err := files.createFolder(filepath.Join(dir, "plots")); err != nil {
					return err
				}
				files.onCommit(hang)
				w, err := files.create(filepath.Join(dir, "plots", "a.svg"))
				if err == nil {
					_, err = io.WriteString(w, strings.Repeat("half", 1<<16))
				}
				return err
			})
			if err != nil {
				return err
			} else if !c.drawing {
				return hang(nil)
			}
			return new(options).finish(cmd, files, &report.Result{Good: true, Verdict: "Settled."}, true)
		})
		left, _ := os.ReadDir(dir)
		if status(err) != c.status || !strings.Contains(err.Error(), "nothing was written") || len(left) > 0 || !c.drawing && out.Len() > 0 {
			t.Errorf("%+v: status %d, %v; printed %q and left %v", c, status(err), err, out, left)
		}
	}
}

func TestAFleetThatIsInterruptedWhileItIsBuilt(t *testing.T) {
	s, err := scenario.Open("examples/fleet.yaml")
	if err != nil {
		t.Fatal(err)
	}
	built, err := s.Build()
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, _, err := play(ctx, built); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
