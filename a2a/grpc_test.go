package a2a

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	pbv1 "github.com/a2aproject/a2a-go/v2/a2apb/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// rawGRPC serves SendMessage with answer, which is given the server to stop it.
func rawGRPC(t *testing.T, answer func(*grpc.Server, *pbv1.Message) (*pbv1.Message, error)) (*Client, Endpoint) {
	var server atomic.Pointer[grpc.Server]
	address := listenGRPC(t, server.Store, grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		var request pbv1.SendMessageRequest
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		m, err := answer(server.Load(), request.GetMessage())
		if err != nil {
			return err
		}
		return stream.SendMsg(&pbv1.SendMessageResponse{Payload: &pbv1.SendMessageResponse_Message{Message: m}})
	}))
	client := NewClient(ClientOptions{})
	t.Cleanup(client.Close)
	return client, Endpoint{URL: address, Binding: bindingGRPC}
}

func TestClassifiesGRPCStatuses(t *testing.T) {
	for code, kind := range map[codes.Code]string{
		codes.Unavailable: unreachable, codes.ResourceExhausted: rateLimited, codes.Unauthenticated: denied,
		codes.InvalidArgument: invalidInput, codes.Internal: agentError, codes.DeadlineExceeded: outcomeUnknown,
	} {
		client, at := rawGRPC(t, func(*grpc.Server, *pbv1.Message) (*pbv1.Message, error) { return nil, status.Error(code, "why") })
		_, err := client.Send(t.Context(), at, Message{})
		assert.Contains(t, failure(t, err, kind).Message, "why")
	}
}

func TestGRPCTellsCutFromUnreachable(t *testing.T) {
	var count atomic.Int32
	client, at := rawGRPC(t, func(server *grpc.Server, _ *pbv1.Message) (*pbv1.Message, error) {
		count.Add(1)
		go server.Stop()
		<-t.Context().Done()
		return nil, t.Context().Err()
	})
	_, err := client.Send(t.Context(), at, Message{})
	_ = failure(t, err, outcomeUnknown)
	_, err = client.Send(t.Context(), at, Message{})
	_ = failure(t, err, unreachable)
	assert.EqualValues(t, 1, count.Load())
}

func TestGRPCCarriesAnyValueAndLargeAnswers(t *testing.T) {
	client, at := rawGRPC(t, func(_ *grpc.Server, m *pbv1.Message) (*pbv1.Message, error) {
		assert.NotNil(t, m.GetParts()[0].GetData().GetListValue())
		m.Parts = append(m.Parts, &pbv1.Part{Content: &pbv1.Part_Text{Text: strings.Repeat("x", 5<<20)}})
		return m, nil
	})
	task, err := client.Send(t.Context(), at, Message{Data: json.RawMessage(`[1,"a"]`)})
	require.NoError(t, err)
	assert.Equal(t, `[1,"a"]`, string(task.Data))
	assert.Equal(t, 5<<20, len(task.Text))
}

func TestReadsGRPCAddresses(t *testing.T) {
	for address, want := range map[string]grpcTarget{
		"a.test:50051": {host: "a.test:50051"}, "http://a.test": {host: "a.test:80"}, "[::1]:9": {host: "[::1]:9"},
		"a.test": {host: "a.test:443", secure: true}, "https://a.test:8443/x": {host: "a.test:8443", secure: true},
		"unix:///agent": {}, "unix:agent": {}, "dns://a.test/b": {}, "": {},
	} {
		got, err := parseGRPCTarget(address, nil)
		assert.Equal(t, want, got, address)
		assert.Equal(t, want.host == "", err != nil, address)
	}
}
