package embedded

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/telemetry"
	"go.temporal.io/server/temporal"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/reachflow/reachflow/internal/lowport"
)

// readyWithin is far more than a start takes on a busy machine.
const readyWithin = time.Minute

// server is Temporal's four services.
type server struct {
	address  string
	services temporal.Server
	log      *logger
	endPolls context.CancelFunc
}

func startServer(ctx context.Context, c Config) (*server, error) {
	stores, err := prepareStores(ctx, c)
	if err != nil {
		return nil, err
	}
	// Another process may take a port between its choice and its use, which Temporal finds fatal.
	s, err := newServer(c, stores)
	for tries := 1; tries < 3 && errors.Is(err, errFatal); tries++ {
		s, err = newServer(c, stores)
	}
	if err != nil {
		return nil, err
	}
	if err := s.services.Start(); err != nil {
		return nil, err
	}
	if err := awaitNamespace(ctx, s.address); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	s.log.enter(serving)
	return s, nil
}

// newServer binds the services' ports, and starts nothing.
func newServer(c Config, stores config.Persistence) (*server, error) {
	l, err := reserve(c.Listen, defaultPort)
	if err != nil {
		return nil, err
	}
	ports, err := lowport.Free(len(innerServices))
	if err := errors.Join(err, l.Close()); err != nil {
		return nil, err
	}
	frontend := addressOf(l)
	addresses := map[string]netip.AddrPort{frontendService: frontend}
	for i, name := range innerServices {
		addresses[name] = netip.AddrPortFrom(loopback, uint16(ports[i]))
	}

	stopping, endPolls := context.WithCancel(context.Background())
	s := &server{address: frontend.String(), log: &logger{to: c.Log}, endPolls: endPolls}
	options := append(serverOptions(stores, addresses, s.log), temporal.WithChainedFrontendGrpcInterceptors(endPollsWith(stopping)))
	if s.services, err = buildServices(options); err != nil {
		return nil, err
	}
	s.log.enter(changing)
	return s, nil
}

func buildServices(options []temporal.ServerOption) (_ temporal.Server, err error) {
	defer hideTraceExporter()()
	defer catchFatal(&err)
	return temporal.NewServer(options...)
}

func (s *server) stop() error {
	s.log.enter(changing)
	s.endPolls()
	if err := s.services.Stop(); err != nil {
		return fmt.Errorf("stopping Temporal: %w", err)
	}
	return nil
}

var environment sync.Mutex

// hideTraceExporter keeps from Temporal a variable that is meant for Reachflow's own
// traces. Temporal would send its spans there, or refuse to start on a protocol that
// it lacks, and it has no option against that.
func hideTraceExporter() (restore func()) {
	environment.Lock()
	const name = telemetry.OtelTracesExporterTypesEnvKey
	value, set := os.LookupEnv(name)
	// Only a malformed name or value makes these calls fail.
	_ = os.Unsetenv(name)
	return func() {
		if set {
			_ = os.Setenv(name, value)
		}
		environment.Unlock()
	}
}

// awaitNamespace asks for a workflow that does not exist: "not found" can come
// only from a history service that has taken up its shard.
func awaitNamespace(ctx context.Context, address string) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer conn.Close()
	return await(ctx, func(ctx context.Context) error {
		_, err := workflowservice.NewWorkflowServiceClient(conn).DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
			Namespace: namespace,
			Execution: &commonpb.WorkflowExecution{WorkflowId: "reachflow-ready"},
		})
		if status.Code(err) == codes.NotFound {
			return nil
		}
		return err
	})
}

func await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyWithin)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for its first answer: %w (%w)", ctx.Err(), err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}
