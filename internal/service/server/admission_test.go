package server_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tatonne/tatonne/internal/service/server"
)

func TestWebPagesCannotDriveIt(t *testing.T) {
	api, _ := serve(t, server.Config{})
	api.create("a", adder)
	for _, headers := range [][]string{
		{"Origin", "https://page.example", "Content-Type", "text/plain"},
		{"Origin", "null"},
		{"Origin", "http://localhost:3000"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Host", "page.example:8080"},
		{"Host", "127.0.0.1.page.example"},
	} {
		api.expect(403, "", "POST", "/v1/agents/a/act", "", headers...)
		api.expect(403, "", "GET", "/v1/agents/a", "", headers...)
	}
	for _, headers := range [][]string{{"Sec-Fetch-Site", "none"}, {"Host", "localhost:8080"}, {"Host", "[::1]:8080"}} {
		api.expect(200, `"round":0`, "GET", "/v1/agents/a", "", headers...)
	}
}

func TestTokenOverTLS(t *testing.T) {
	trusted := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer trusted.Close()
	var log bytes.Buffer
	api, stop := serve(t, server.Config{
		Token: "s3cret", TLS: &trusted.TLS.Certificates[0],
		Log: slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	api.http = &http.Client{Transport: trusted.Client().Transport}
	for _, given := range []string{"", "Bearer", "Bearer s3cre", "Bearer s3crets", "Basic s3cret", "s3cret"} {
		api.expect(401, "token", "PUT", "/v1/agents/a", adder, "Authorization", given)
	}
	api.expect(401, "token", "GET", "/metrics", "")
	api.expect(200, "ok", "GET", "/healthz", "")
	api.expect(200, `"round":0`, "PUT", "/v1/agents/a", adder, "Authorization", "bearer s3cret", "Host", "agents.example")
	stop()
	if said := log.String(); strings.Contains(said, "s3cre") || !strings.Contains(said, `"url":"https://`) || !strings.Contains(said, `"agent":"a"`) {
		t.Errorf("the log is %s", said)
	}
}
