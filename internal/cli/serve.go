package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tatonne/tatonne/internal/service/server"
	"github.com/tatonne/tatonne/internal/system/memory"
)

type serveOptions struct {
	server.Config
	tokenFile, cert, key, level string
}

func newServe() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Host live agents over HTTP",
		Long: `Serve hosts live agents over HTTP, for programs in any language. Whatever it
acknowledges is on disk first: under --data, or in the NATS cluster at --nats,
which several servers may share.

To listen beyond loopback it needs a bearer token, from ` + server.TokenVariable + ` or
--token-file. The API is described at /openapi.json. Logs are JSON lines on
standard error.`,
		Example: `  tatonne serve
  curl -X PUT localhost:8080/v1/agents/bid \
    -d '{"size": 1, "set": {"type": "box", "lower": 0, "upper": 10}, "goal": "maximize"}'
  curl -X POST localhost:8080/v1/agents/bid/act
  curl localhost:8080/v1/agents/bid/feedback -d '{"round": 0, "gradient": [0.4]}'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(cmd); err != nil {
				return err
			}
			s, err := server.Open(cmd.Context(), o.Config)
			if errors.Is(err, context.Canceled) {
				return nil // a signal is how a server is meant to end
			} else if err != nil {
				return err
			}
			defer s.Close()
			go memory.Pace(cmd.Context(), s.StateBytes)
			watched(cmd, func(w *watchdog) { w.serving = true })
			return s.Serve(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:8080", "the `HOST:PORT` to serve on")
	flags.StringVar(&o.Data, "data", "tatonne-data", "the `DIR` that keeps the agents, unless --nats does")
	o.Remote.Bind(flags)
	flags.StringVar(&o.Stream, "stream", "tatonne", "the `NAME` of the JetStream stream; servers that share one share its agents")
	flags.IntVar(&o.Replicas, "replicas", 0, "keep `N` copies of a new stream (default 3 in a cluster, else 1)")
	flags.Int64Var(&o.MaxBytes, "max-bytes", 0, "let a new stream under --nats hold `N` bytes (default: no limit)")
	flags.BoolVar(&o.Salvage, "salvage", false, "if --data is damaged, go back to the last change before the damage")
	flags.StringVar(&o.tokenFile, "token-file", "", "read the bearer token from this `FILE`, not from "+server.TokenVariable)
	flags.StringVar(&o.cert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `FILE`")
	flags.StringVar(&o.key, "tls-key", "", "a PEM `FILE` with the key of --tls-cert")
	flags.IntVar(&o.MaxAgents, "max-agents", server.DefaultMaxAgents, "refuse to create more than `N` agents")
	flags.StringVar(&o.level, "log-level", "info", "`LEVEL`: debug, which logs every request, info, warn or error")
	return cmd
}

// complete checks the flags, and reads the files that they name.
func (o *serveOptions) complete(cmd *cobra.Command) error {
	var level slog.Level
	switch {
	case level.UnmarshalText([]byte(o.level)) != nil:
		return usagef("--log-level: use debug, info, warn or error, not %q", o.level)
	case o.MaxAgents < 1:
		return usagef("--max-agents: must be 1 or more, not %d", o.MaxAgents)
	case o.Replicas < 0 || o.Replicas > 5 || o.Replicas > 1 && o.Remote.URL == "":
		return usagef("--replicas: must be from 1 to 5, and above 1 needs --nats")
	case o.MaxBytes < 0 || o.MaxBytes > 0 && o.Remote.URL == "":
		return usagef("--max-bytes: must be positive, and needs --nats")
	case !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(o.Stream):
		return usagef("--stream: use 1 to 64 letters, digits, _ and -")
	case o.Data == "" && o.Remote.URL == "":
		return usagef("--data: give a folder, or use --nats")
	case cmd.Flags().Changed("nats") && o.Remote.URL == "":
		return usagef("--nats: the URL is empty")
	case (o.cert == "") != (o.key == ""):
		return usagef("--tls-cert and --tls-key go together")
	}
	o.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	o.Version = buildVersion()
	o.Token = strings.TrimSpace(os.Getenv(server.TokenVariable))
	if o.tokenFile != "" {
		data, err := os.ReadFile(o.tokenFile)
		if err != nil {
			return usagef("--token-file: %w", err)
		}
		if o.Token = strings.TrimSpace(string(data)); o.Token == "" {
			return usagef("--token-file: %s is empty", o.tokenFile)
		}
	}
	if o.cert != "" {
		certificate, err := tls.LoadX509KeyPair(o.cert, o.key)
		if err != nil {
			return usagef("--tls-cert and --tls-key: %w", err)
		}
		o.TLS = &certificate
	}
	return nil
}
