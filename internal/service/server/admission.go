package server

import (
	"bufio"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tatonne/tatonne/internal/system/memory"
)

// admit turns away requests from web pages, without the token, or too large to read.
func (s *Server) admit(next http.Handler) http.Handler {
	token := sha256.Sum256([]byte(s.config.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case fromPage(r):
			s.refuse(w, http.StatusForbidden, "web pages may not use this server")
		case s.config.Token == "" && !isLocal(r.Host):
			// A page can point a name of its own at loopback, and so become the same origin.
			s.refuse(w, http.StatusForbidden, "without a token, address the server as localhost or by a loopback address")
		case s.config.Token != "" && r.URL.Path != healthPath && !hasToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.refuse(w, http.StatusUnauthorized, "send the server's token as Authorization: Bearer TOKEN")
		case r.ContentLength > maxBody:
			s.refuse(w, http.StatusRequestEntityTooLarge, "the limit on a body is 8 MiB")
		default:
			r.Header.Del("Content-Type") // every body is JSON, whatever curl -d calls it
			s.whenThereIsRoom(next, w, r)
		}
	})
}

// whenThereIsRoom serves a request once there is memory to parse its body.
func (s *Server) whenThereIsRoom(next http.Handler, w http.ResponseWriter, r *http.Request) {
	length := r.ContentLength
	if length < 0 { // it comes in chunks, and is most likely short
		body := bufio.NewReaderSize(r.Body, smallWork/parsingPerByte)
		if _, err := body.Peek(body.Size()); err == nil {
			length = maxBody / 4
		}
		r.Body = io.NopCloser(body)
	}
	requests := s.host.budget.requests
	release, err := requests.take(r.Context(), parsingPerByte*length)
	if err != nil {
		return // the client has left
	}
	defer release()
	if parsingPerByte*length > requests.size {
		if err := memory.Check("reading the body", parsingPerByte*float64(length)); err != nil {
			s.refuse(w, http.StatusInsufficientStorage, err.Error())
			return
		}
	}
	next.ServeHTTP(w, r)
}

// fromPage reports whether a browser made the request for a page, and not because
// its user typed the address. The server has no pages of its own.
func fromPage(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return r.Header["Origin"] != nil || site != "" && site != "none"
}

func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost")
}

// hasToken compares hashes, so that the time taken tells nothing, not even the length.
func hasToken(r *http.Request, token [sha256.Size]byte) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	sum := sha256.Sum256([]byte(given))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(sum[:], token[:]) == 1
}

func (s *Server) refuse(w http.ResponseWriter, status int, detail string) {
	s.metrics.counter("refused", status).Inc()
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.NewError(status, detail)) // the client may have gone
}
