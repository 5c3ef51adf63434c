package cli

import (
	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/scenario"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of scenarios, for editors",
		Long: `Print the JSON Schema of scenarios. With it, an editor completes keys and marks
mistakes. Save it, and begin a scenario with this line:

  # yaml-language-server: $schema=tatonne.schema.json`,
		Example: "  tatonne schema > tatonne.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := scenario.Schema()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(append(text, '\n'))
			}
			return err
		},
	}
}
