// Tatonne plays, solves and checks games and fleets of learning agents.
package main

import (
	"os"

	"github.com/tatonne/tatonne/internal/cli"
)

func main() { os.Exit(cli.Main()) }
