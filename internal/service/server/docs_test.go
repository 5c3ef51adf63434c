//go:build unix

package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/system/testenv"
)

// TestTheManual runs the page's bash blocks as one script, on ports that are free,
// and compares its output with what their comments show.
func TestTheManual(t *testing.T) {
	for _, tool := range []string{"bash", "curl", "python3"} {
		if _, err := exec.LookPath(tool); err != nil || testing.Short() {
			t.Skip("runs real processes, among them", tool)
		}
	}
	page, _, _ := strings.Cut(string(must(os.ReadFile("../../../docs/serving.md"))), "## Benchmarks")
	ports := testenv.FreePorts(5)
	page = strings.ReplaceAll(page, "tatonne serve --data", "tatonne serve --listen 127.0.0.1:8080 --data")
	var swaps []string
	for i, port := range []string{"8080", "8081", "8082", "8083", "4222"} {
		swaps = append(swaps, port, fmt.Sprint(ports[i]))
	}
	page = strings.NewReplacer(swaps...).Replace(page)

	dir, script := t.TempDir(), "trap 'kill $(jobs -p); wait' EXIT\n"
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, role := range []string{"tatonne", "nats-server"} {
		write(role, fmt.Sprintf("#!/bin/sh\n%s=%s exec %q \"$@\"\n", roleVariable, role, must(os.Executable())))
	}
	for _, block := range regexp.MustCompile("(?ms)(?:^<!-- file: (\\S+) -->\n)?^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		if block[1] != "" {
			write(block[1], block[3])
		} else if block[2] == "bash" {
			script += block[3]
		}
	}
	var out, log strings.Builder
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &log
	cmd.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"), "no_proxy=*")
	err := cmd.Run()
	var want strings.Builder
	for line := range strings.Lines(script) {
		if shown, ok := strings.CutPrefix(line, "# "); ok {
			want.WriteString(shown)
		}
	}
	if err != nil || out.String() != want.String() {
		t.Errorf("%v; got\n%s\nwant\n%s\n%s", err, &out, &want, &log)
	}
}
