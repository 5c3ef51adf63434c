package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)(?:^<!-- file: (\\S+) -->\n)?^```(\\w*)\n(.*?)^```$")
	subjectKey  = regexp.MustCompile(`(?m)^(game|fleet):`)
	expectExit  = regexp.MustCompile(`# exit status (\d+)`)
	localLink   = regexp.MustCompile(`\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)`)
)

// TestDocs follows each page of the manual in a folder of its own. A block under
// `<!-- file: NAME -->` is saved as NAME. A yaml block with a game or a fleet is
// run. So is each line of an sh block that begins with tatonne; it must succeed,
// unless it ends with a comment such as `# exit status 3`.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands need a shell")
	}
	if testing.Short() {
		t.Skip("the manual's scenarios play at full length")
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	readme, _ := filepath.Glob("../../README.md")
	for _, page := range append(readme, pages...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, link := range localLink.FindAllStringSubmatch(string(text), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
					t.Errorf("broken link to %s", link[1])
				}
			}
			followPage(t, t.TempDir(), strings.ReplaceAll(string(text), "\r\n", "\n"))
		})
	}
}

func followPage(t *testing.T, dir, text string) {
	t.Helper()
	blocks := fencedBlock.FindAllStringSubmatch(text, -1)
	for i := range blocks { // backwards, since a scenario may come before its data
		block := blocks[len(blocks)-1-i]
		saveBlock(t, dir, block[1], block[3])
	}
	for _, block := range blocks {
		name, language, body := block[1], block[2], block[3]
		saveBlock(t, dir, name, body)
		if language == "yaml" && subjectKey.MatchString(body) {
			saveBlock(t, dir, "shown.yaml", body)
			shell(t, dir, "tatonne run shown.yaml")
		}
		for line := range strings.Lines(strings.ReplaceAll(body, "\\\n", " ")) {
			if language == "sh" && strings.HasPrefix(line, "tatonne ") {
				shell(t, dir, line)
			}
		}
	}
}

func saveBlock(t *testing.T, dir, name, body string) {
	t.Helper()
	if name == "" {
		return
	}
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(body), 0o600); err != nil {
		t.Fatal(err)
	}
}

func shell(t *testing.T, dir, line string) {
	t.Helper()
	want := "exit status 0"
	if status := expectExit.FindStringSubmatch(line); status != nil {
		want = "exit status " + status[1]
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Stderr = dir, &stderr
	// The shell gives only the status of a pipeline's last command.
	if err := cmd.Run(); cmd.ProcessState.String() != want || err == nil && strings.Contains(line, "|") && strings.Contains(stderr.String(), "tatonne: ") {
		t.Errorf("%s: %v, want %s\n%s", strings.TrimSpace(line), cmd.ProcessState, want, &stderr)
	}
}
