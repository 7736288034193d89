package a2a

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/tmaxmax/go-sse"
)

// overHTTP carries a request on JSON-RPC or HTTP+JSON, and passes on results until take returns false.
func (c *Client) overHTTP(ctx context.Context, at Endpoint, p *proof, write request, take func([]byte) bool) *Error {
	address, err := parseHTTPURL(at.URL)
	if err != nil {
		return errorf(unreachable, "", "cannot reach the agent: %v", err)
	}
	req, err := recordHTTP(at, address, write)
	if err != nil {
		return errUnwritable(at, err)
	}
	req = req.Clone(ctx)
	p.addTo(req)
	resp, failure := exchange(p.transport, req)
	if failure != nil {
		return failure
	}
	defer func() { _ = resp.Body.Close() }()

	r := reply{host: address.Host, status: resp.StatusCode, header: resp.Header, enveloped: at.binding() == bindingJSONRPC}
	if !r.ok() {
		// The status decides the error; the body only adds words, however much of it arrives.
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 4*maxDetailsBytes))
		return r.refusal(body)
	}
	for body, err := range bodies(resp) {
		if errors.Is(err, errPastLimit) || errors.Is(err, bufio.ErrTooLong) {
			return errTooLarge()
		}
		if err != nil {
			return errCut(r.host, err)
		}
		result, failure := r.open(body)
		if failure != nil || !take(result) {
			return failure
		}
	}
	return nil
}

// bodies yields the data of each server-sent event, or else the whole body.
func bodies(resp *http.Response) func(func([]byte, error) bool) {
	return func(yield func([]byte, error) bool) {
		if kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind != "text/event-stream" {
			yield(readBody(resp, maxBodyBytes))
			return
		}
		for event, err := range sse.Read(&eventReader{source: bufio.NewReader(resp.Body)}, &sse.ReadConfig{MaxEventSize: maxBodyBytes}) {
			if (err != nil || strings.TrimSpace(event.Data) != "") && !yield([]byte(event.Data), err) {
				return
			}
		}
	}
}

// eventReader fills each read up to the end of a line. The event parser scans
// all of an unfinished event again after every read, which would take
// quadratic time on a large answer that arrives in small pieces.
type eventReader struct{ source *bufio.Reader }

func (r *eventReader) Read(p []byte) (int, error) {
	for n := range p {
		b, err := r.source.ReadByte()
		if err != nil {
			return n, err
		}
		if p[n] = b; (b == '\n' || b == '\r') && r.source.Buffered() == 0 {
			return n + 1, nil
		}
	}
	return len(p), nil
}

// open takes a result out of its envelope, if it has one.
func (r reply) open(body []byte) ([]byte, *Error) {
	var envelope struct{ Result, Error json.RawMessage }
	err := json.Unmarshal(body, &envelope)
	switch {
	case present(envelope.Error):
		return nil, r.refusal(body)
	case !r.enveloped && len(body) == 0:
		return nil, nil
	case err != nil || r.enveloped && envelope.Result == nil:
		return nil, notAResult(body)
	case r.enveloped:
		return envelope.Result, nil
	}
	return body, nil
}

func recordHTTP(at Endpoint, address *url.URL, write request) (*http.Request, error) {
	if address.Path == "" {
		address.Path = "/"
	}
	recorder := &httpRecorder{}
	client := &http.Client{Transport: recorder}
	var writer a2aclient.Transport
	var err error
	switch rest := at.binding() == bindingREST; {
	case rest && at.legacy():
		writer, err = a2av0.NewRESTTransport(a2av0.RESTTransportConfig{URL: address.String(), Client: client})
	case rest:
		writer = a2aclient.NewRESTTransport(address, client)
	case at.legacy():
		writer = a2av0.NewJSONRPCTransport(a2av0.JSONRPCTransportConfig{URL: address.String(), Client: client})
	default:
		writer = a2aclient.NewJSONRPCTransport(address.String(), client)
	}
	if err != nil {
		return nil, err
	}
	if err = write(writer, at.params()); recorder.request == nil {
		return nil, err
	}
	if at.legacy() && at.binding() == bindingREST {
		return mendRESTFiles(recorder.request)
	}
	return recorder.request, nil
}

type httpRecorder struct{ request *http.Request }

func (r *httpRecorder) RoundTrip(req *http.Request) (*http.Response, error) {
	r.request = req
	return nil, errRecorded
}
