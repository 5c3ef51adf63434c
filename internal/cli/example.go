package cli

import (
	"embed"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/param"
)

// examples holds the built-in scenarios. The first line of each is a comment
// that describes it, and none needs another file.
//
//go:embed examples/*.yaml
var examples embed.FS

func newExample() *cobra.Command {
	return &cobra.Command{
		Use:     "example [NAME]",
		Aliases: []string{"examples"},
		Short:   "List the built-in scenarios, or print one",
		Example: `  tatonne example
  tatonne example cournot > market.yaml
  tatonne example kelly | tatonne run -`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return listExamples(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(w, strings.Join(listExamples(), "\n"))
				return w.Flush()
			}
			name := strings.TrimSuffix(args[0], ".yaml")
			if err := param.OneOf("example", name, exampleNames()...); err != nil {
				return err
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), exampleText(name))
			return err
		},
	}
}

func exampleNames() []string {
	entries, _ := examples.ReadDir("examples") // the compiler has seen to it
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

func exampleText(name string) string {
	text, _ := examples.ReadFile("examples/" + name + ".yaml")
	return string(text)
}

// listExamples returns each name, a tab and its description.
func listExamples() []string {
	lines := exampleNames()
	for i, name := range lines {
		first, _, _ := strings.Cut(exampleText(name), "\n")
		lines[i] += "\t" + strings.Trim(first, "# \r")
	}
	return lines
}
