package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/service/server"
)

func newAgent() *cobra.Command {
	return &cobra.Command{
		Use:    "agent",
		Short:  "Answer the requests of serve on standard input, for the Python package",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config := server.Config{Version: buildVersion(), Log: slog.New(slog.DiscardHandler)}
			return server.ServeLocal(cmd.Context(), config, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
