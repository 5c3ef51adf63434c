//go:build unix

package main

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// program is where the Python package looks for the command.
var program = filepath.Join("tatonne", "bin", "tatonne")

// install moves to a new folder with the Python package and the command, and returns it.
func install() string {
	dir := must(os.MkdirTemp("", "tatonne-survey"))
	check(os.CopyFS(filepath.Join(dir, "tatonne"), os.DirFS(filepath.Join("python", "tatonne"))))
	check(exec.Command("go", "build", "-o", filepath.Join(dir, program), "./cmd/tatonne").Run())
	check(os.Chdir(dir))
	return dir
}

//go:embed survey.py
var script string

// python returns the seconds that survey.py gives for some work.
func python(args ...string) float64 {
	return must(strconv.ParseFloat(strings.TrimSpace(execute(*interpreter, append([]string{"-c", script}, args...)...)), 64))
}

func execute(name string, args ...string) string {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	return string(must(cmd.Output()))
}

// command returns the column of a whole process.
func command(job string) column[subject] {
	return column[subject]{"`" + job + "`", func(s subject, n int) float64 {
		s.save(n)
		start := spent(syscall.RUSAGE_CHILDREN)
		execute(program, append(strings.Fields(job), "game.yaml")...)
		return spent(syscall.RUSAGE_CHILDREN) - start
	}}
}

// call returns the column of a Python function, given its keywords as JSON.
func call(function, keywords string) column[subject] {
	return column[subject]{"Python's", func(s subject, n int) float64 {
		s.save(n)
		return python(function, keywords)
	}}
}

func (s subject) save(n int) { save("game.yaml", s.write(n)+late+"rounds: 200\n") }

func commands() {
	classes := roads("classes", 3, ", changes: [{link: 1, closed: true, from_round: 10}],"+
		" classes: [{name: live, share: 0.3, feedback: {}}, {name: trucks, share: 0.1, pce: 2, distance_weight: 0.5}, {name: others}]")
	table("%.2f", []int{13, 5003, 50_021}, append(games[2:], language, spreadsheet, workbook, roads("roads", 1, ""), classes),
		command("check"), command("solve"), call("solve", "{}"), command("run --json"), call("run", `{"report": false}`),
		command("run --report out.html"), command("run --trace out.csv --trace-every 10"))
}

func questions() {
	table("%.2f", []int{13, 503, 5003}, []subject{taxed, language},
		command("solve"), command("solve --vary game.params.tax=0,1,2,3,4,5,6,7"), call("solve", `{"vary": {"game.params.tax": [0,1,2,3,4,5,6,7]}}`),
		command("solve --sensitivity tax"), call("solve", `{"sensitivity": "tax"}`), command("design"), call("design", "{}"))
}
