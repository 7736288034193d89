package a2a

import (
	"errors"
	"io"
	"net/http"
	"sync"

	"go.opentelemetry.io/otel/propagation"
)

// reply is a whole HTTP response.
type reply struct {
	host   string
	status int
	header http.Header
	body   []byte
}

func (r *reply) ok() bool { return r.status/100 == 2 }

// exchange sends req at most once and reads the reply. Its error is an *Error
// that tells whether the agent can have seen the request.
func exchange(transport http.RoundTripper, req *http.Request) (*reply, error) {
	req = req.Clone(req.Context())
	propagation.TraceContext{}.Inject(req.Context(), propagation.HeaderCarrier(req.Header))
	// net/http repeats a request, on HTTP/1 and HTTP/2, only if it can get the body again.
	body := &onceBody{source: req.Body, left: req.ContentLength}
	req.Body, req.GetBody = body, nil

	host := req.URL.Host
	resp, err := transport.RoundTrip(req)
	if err != nil {
		if body.seal() {
			return nil, errorf(outcomeUnknown, "", "the connection to the agent at %s failed after the request was sent, so it may have done the work: %v", host, err)
		}
		return nil, errorf(unreachable, "", "cannot reach the agent at %s: %v; is it running?", host, err)
	}
	defer func() { _ = resp.Body.Close() }()

	r := &reply{host: host, status: resp.StatusCode, header: resp.Header}
	if !r.ok() {
		// The status decides the error; the body only adds words, however much of it arrives.
		r.body, _ = io.ReadAll(io.LimitReader(resp.Body, 4*maxDetailsBytes))
		return r, nil
	}
	r.body, err = readBody(resp, maxBodyBytes)
	if errors.Is(err, errPastLimit) {
		return nil, errorf(tooLarge, "", "the answer of the agent at %s is past the limit of %d MiB", host, maxBodyBytes>>20)
	}
	if err != nil {
		return nil, errorf(outcomeUnknown, "", "the answer of the agent at %s was cut short, so it may have done the work: %v", host, err)
	}
	return r, nil
}

var errPastLimit = errors.New("the body is past its limit")

func readBody(resp *http.Response, limit int64) ([]byte, error) {
	if resp.ContentLength > limit {
		return nil, errPastLimit
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	if int64(len(body)) > limit {
		return nil, errPastLimit
	}
	return body, err
}

// onceBody is a request body that knows whether it was written. No agent can
// act on part of a JSON document, so a request counts as written once the
// transport has taken its last byte. net/http flushes the headers before it
// reads a body of this type, so a dead connection fails before that.
type onceBody struct {
	mu     sync.Mutex
	source io.Reader
	left   int64
	sealed bool
}

func (b *onceBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sealed {
		return 0, io.ErrClosedPipe
	}
	n, err := b.source.Read(p)
	b.left -= int64(n)
	return n, err
}

func (b *onceBody) Close() error { return nil }

// seal reports whether the body was written, and keeps that answer true: a
// transport may go on reading after RoundTrip has returned.
func (b *onceBody) seal() (written bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sealed = true
	return b.left <= 0
}
