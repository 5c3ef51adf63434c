package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tatonne/tatonne/internal/service/store"
	"github.com/tatonne/tatonne/network"
	"github.com/tatonne/tatonne/param"
	"github.com/tatonne/tatonne/safe"
)

const agentPath, healthPath = "/v1/agents/{name}", "/healthz"

// routes returns the API, with its OpenAPI document and metrics.
func (s *Server) routes() http.Handler {
	mux, api := s.agentRoutes(s.create)
	route(s, api, "delete", http.MethodDelete, agentPath, "Delete an agent", s.remove)
	route(s, api, "list", http.MethodGet, "/v1/agents", "List the agents", s.list)
	route(s, api, "health", http.MethodGet, healthPath, "Say whether changes can be stored", s.health)
	api.OpenAPI().Paths[healthPath].Get.Security = []map[string][]string{{}}
	standardize(api.OpenAPI())
	mux.Handle("GET /metrics", s.metrics.handler())
	return mux
}

// agentRoutes returns the part of the API that needs no store.
func (s *Server) agentRoutes(create func(context.Context, *createRequest) (*reply[State], error)) (*http.ServeMux, huma.API) {
	config := huma.DefaultConfig("Tatonne", s.config.Version)
	config.Info.Description = "Live agents that learn by acting. Whatever is acknowledged is on disk."
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // the docs page would load scripts from a CDN
	config.RejectUnknownQueryParameters = true
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[param.Vector](), reflect.TypeFor[vector]())
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[safe.Limits](), reflect.TypeFor[safe.LimitsSpec]())
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	if s.config.Token != "" {
		config.Security = []map[string][]string{{"token": {}}}
	}
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: func(data []byte, v any) error {
		return json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), v) // some editors begin a file with it
	}}
	config.Formats = map[string]huma.Format{"application/json": format, "json": format}
	config.Transformers = []huma.Transformer{tidyProblem}

	mux := http.NewServeMux()
	api := humago.New(mux, config)
	route(s, api, "create", http.MethodPut, agentPath, "Create an agent; repeating the request changes nothing", create)
	route(s, api, "act", http.MethodPost, agentPath+"/act", "Apply the feedback that has come, and play a round", s.act)
	route(s, api, "feedback", http.MethodPost, agentPath+"/feedback", "Queue the feedback on a round", s.observe)
	route(s, api, "history", http.MethodPost, agentPath+"/history", "Learn from a log", s.history)
	route(s, api, "change", http.MethodPatch, agentPath, "Change settings, and keep what was learned", s.change)
	route(s, api, "get", http.MethodGet, agentPath, "Say how an agent is doing", s.get)
	// In Go a risk of 0 stands for the default, which one who writes 0 does not want.
	risk := config.Components.Schemas.Map()["Limits"].Properties["risk"]
	risk.ExclusiveMinimum = new(0.0)
	risk.PrecomputeMessages()
	return mux, api
}

func route[In, Out any](s *Server, api huma.API, id, method, path, summary string, handle func(context.Context, *In) (*Out, error)) {
	operation := huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: -1, BodyReadTimeout: -1}
	if s.listener != nil {
		operation.MaxBodyBytes, operation.BodyReadTimeout, operation.Middlewares = maxBody, time.Minute, huma.Middlewares{s.measure(id), keepDeadline}
	}
	huma.Register(api, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(err)
		}
		return out, nil
	})
}

// keepDeadline leaves a short request the server's ReadTimeout, which huma would set again and
// then clear. A long one may have spent that waiting for room.
func keepDeadline(ctx huma.Context, next func(huma.Context)) {
	if r, _ := humago.Unwrap(ctx); r.ContentLength >= 0 && parsingPerByte*r.ContentLength <= smallWork {
		ctx = fixedDeadline{ctx}
	}
	next(ctx)
}

type (
	humaContext   = huma.Context // which has a method of its own name
	fixedDeadline struct{ humaContext }
)

func (fixedDeadline) SetReadDeadline(time.Time) error { return nil }

// schemaName tells apart the types that their packages all call Spec.
func schemaName(t reflect.Type, hint string) string {
	if t == reflect.TypeFor[network.Spec]() {
		return "Graph"
	} else if t == reflect.TypeFor[safe.LimitsSpec]() {
		return "Limits"
	}
	if name := huma.DefaultSchemaNamer(t, hint); name != "Spec" {
		return name
	}
	return "Set"
}

// vector gives the schema of a [param.Vector].
type vector struct{}

func (vector) Schema(huma.Registry) *huma.Schema {
	number := &huma.Schema{Type: huma.TypeNumber}
	return &huma.Schema{OneOf: []*huma.Schema{number, {Type: huma.TypeArray, Items: number}, {
		Type: huma.TypeObject, Properties: map[string]*huma.Schema{"from": number, "to": number},
		Required: []string{"from", "to"}, AdditionalProperties: false,
	}}}
}

var (
	errNoAgent   = errors.New("there is no agent")
	errDiffers   = errors.New("the agent exists with another description")
	errTaken     = errors.New("fleet.id is taken")
	errNoRoom    = errors.New("there is no room for another agent")
	errUnhealthy = errors.New("unhealthy")
)

// problem returns the reply for an error.
func (s *Server) problem(err error) error {
	if field, ok := errors.AsType[*param.Error](err); ok && !errors.Is(err, errUnreadable) && !wantsMemory(err) && !errors.Is(err, context.Canceled) {
		return huma.Error422UnprocessableEntity("", &huma.ErrorDetail{Location: location(field.Key), Message: field.Err.Error()})
	}
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, errNoAgent):
		status = http.StatusNotFound
	case errors.Is(err, errDiffers), errors.Is(err, errTaken):
		status = http.StatusConflict
	case errors.Is(err, errNoRoom), wantsMemory(err), errors.Is(err, store.ErrFull):
		status = http.StatusInsufficientStorage
	case errors.Is(err, errUnhealthy), errors.Is(err, store.ErrUnavailable), errors.Is(err, store.ErrConflict), errors.Is(err, context.Canceled):
		return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(err.Error()), http.Header{"Retry-After": {"1"}})
	default:
		s.config.Log.Error("a request failed", "error", err)
	}
	return huma.NewError(status, err.Error())
}

// location writes a key as huma writes the places of its own complaints.
func location(key string) string {
	steps := strings.Split(key, ".")
	for i, step := range steps {
		if steps[i] = "." + step; strings.Trim(step, "0123456789") == "" {
			steps[i] = "[" + step + "]"
		}
	}
	return "body" + strings.Join(steps, "")
}

// tidyProblem sums a bad request up in one line, and keeps huma from sending the
// request back, or a complaint for each of a million entries.
func tidyProblem(_ huma.Context, _ string, body any) (any, error) {
	problem, ok := body.(*huma.ErrorModel)
	if !ok || len(problem.Errors) == 0 {
		return body, nil
	}
	problem.Errors = problem.Errors[:min(len(problem.Errors), 10)]
	for _, detail := range problem.Errors {
		detail.Value = nil
		if strings.Contains(detail.Message, "exactly one schema") {
			detail.Message = `expected a number, a list of numbers or {"from": A, "to": B}`
		}
		// The schema lets 1.0 pass for an integer, and then encoding/json does not.
		if _, field, ok := strings.Cut(detail.Message, "into Go struct field "); ok {
			field, _, _ = strings.Cut(field[strings.Index(field, ".")+1:], " ")
			detail.Location, detail.Message = location(field), "expected an integer within range, written without a point or an exponent"
		}
	}
	first := problem.Errors[0]
	problem.Detail = strings.TrimPrefix(first.Location, "body.") + ": " + first.Message
	return problem, nil
}
