// Tatonne plays, solves and checks games and fleets of learning agents.
package main

import (
	"os"

	"github.com/tatonne/tatonne/internal/cli"
	_ "github.com/tatonne/tatonne/internal/onearena" // to fit under ulimit -v
)

func main() { os.Exit(cli.Main()) }
