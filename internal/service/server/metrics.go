package server

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tatonne/tatonne/internal/service/store"
)

// metrics have no label for each agent, since there may be a million.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	messages *prometheus.CounterVec
}

func newMetrics(s *store.Store) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tatonne_agents", Help: "Agents in the store."},
		func() float64 { return float64(s.Stats().Keys) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tatonne_state_bytes", Help: "The size of the agents' snapshots."},
		func() float64 { return float64(s.Stats().Bytes) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "tatonne_commits_total", Help: "Groups of changes taken in from the store's log."},
		func() float64 { return float64(s.Stats().Commits) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tatonne_store_up", Help: "1 if changes can be stored, else 0."}, func() float64 {
		if s.Err() != nil {
			return 0
		}
		return 1
	})
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "tatonne_requests_total", Help: "Requests answered."},
			[]string{"operation", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tatonne_request_duration_seconds", Help: "The time to answer a request, storing included.",
			Buckets: prometheus.ExponentialBuckets(250e-6, 2, 16),
		}, []string{"operation"}),
		messages: add.NewCounterVec(prometheus.CounterOpts{Name: "tatonne_fleet_messages_total", Help: "Neighbours' messages given to members."},
			[]string{"outcome"}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) counter(operation string, status int) prometheus.Counter {
	return m.requests.WithLabelValues(operation, strconv.Itoa(status))
}

// measure counts, times and logs an operation's requests.
func (s *Server) measure(operation string) func(huma.Context, func(huma.Context)) {
	seconds, logs := s.metrics.seconds.WithLabelValues(operation), s.config.Log.Enabled(context.Background(), slog.LevelDebug)
	succeeded := sync.OnceValue(func() prometheus.Counter { return s.metrics.counter(operation, http.StatusOK) })
	return func(ctx huma.Context, next func(huma.Context)) {
		start := time.Now()
		next(ctx)
		took := time.Since(start)
		seconds.Observe(took.Seconds())
		if ctx.Status() == http.StatusOK {
			succeeded().Inc()
		} else {
			s.metrics.counter(operation, ctx.Status()).Inc()
		}
		if logs {
			s.config.Log.Debug("request", "operation", operation, "agent", ctx.Param("name"), "status", ctx.Status(), "took", took)
		}
	}
}
