// Package temporal carries a fleet's jobs over Temporal. Only ralph-fleet links it.
//
// Each job is a workflow, which grants one lease at a time as an activity on the
// queue of the job's agent.
package temporal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"ralph/internal/fleet"
)

// callLimit bounds a call that is not a long poll.
const callLimit = 5 * time.Second

// Conn is a connection to one fleet's queues.
type Conn struct {
	Server string

	client    client.Client
	namespace string
	offer     fleet.Offer
	queue     string // starts the names of all its task queues
	workflows worker.Worker
}

// Connect reaches the server that Temporal's usual variables and config file
// name, and starts to run the fleet's workflows. Builds and workers all do that,
// so that a job moves on while any of them is there.
func Connect(ctx context.Context, queue string, offer fleet.Offer) (*Conn, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read Temporal's settings: %w", err)
	}
	options.HostPort = cmp.Or(options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	options.Identity, options.Logger = offer.Name, log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	// A worker must be back soon after the server is, to keep its leases.
	reconnect := grpc.WithConnectParams(grpc.ConnectParams{
		Backoff: backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},

		MinConnectTimeout: 20 * time.Second,
	})
	options.ConnectionOptions.DialOptions = append(options.ConnectionOptions.DialOptions, reconnect)
	c := &Conn{
		Server: options.HostPort + "/" + options.Namespace, namespace: options.Namespace, offer: offer,
		queue: "ralph/" + queue,
	}

	ctx, cancel := context.WithTimeout(ctx, 3*callLimit)
	defer cancel()
	if c.client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w\n"+
			"Start it, or set TEMPORAL_ADDRESS, "+
			"and TEMPORAL_API_KEY or TEMPORAL_TLS_* if it needs them", options.HostPort, err)
	}
	describe := &workflowservice.DescribeNamespaceRequest{Namespace: c.namespace}
	if _, err = c.client.WorkflowService().DescribeNamespace(ctx, describe); err == nil {
		// A cached workflow would make its next task wait for a process that may be dead.
		worker.SetStickyWorkflowCacheSize(0)
		identity, _ := json.Marshal(offer) // which is how builds learn of it
		c.workflows = worker.New(c.client, c.queue,
			worker.Options{LocalActivityWorkerOnly: true, Identity: string(identity)})
		c.workflows.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: jobWorkflow})
		err = c.workflows.Start()
	}
	if err != nil {
		c.client.Close()
		return nil, fmt.Errorf("cannot use Temporal's namespace %s at %s: %w\n"+
			"Check TEMPORAL_NAMESPACE, and your right to it", c.namespace, options.HostPort, err)
	}
	return c, nil
}

// Close disconnects.
func (c *Conn) Close() {
	c.workflows.Stop()
	c.client.Close()
}

// workers returns the offers of those that have polled lately, or nil if the server does not say.
func (c *Conn) workers(ctx context.Context) []fleet.Offer {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	// The plain call knows only one of a queue's partitions.
	described, err := c.client.DescribeTaskQueueEnhanced(ctx, client.DescribeTaskQueueEnhancedOptions{
		TaskQueue: c.queue, TaskQueueTypes: []client.TaskQueueType{client.TaskQueueTypeWorkflow}, ReportPollers: true,
	})
	if err != nil {
		return nil
	}
	pollers := described.VersionsInfo[""].TypesInfo[client.TaskQueueTypeWorkflow].Pollers
	slices.SortFunc(pollers, func(a, b client.TaskQueuePollerInfo) int {
		return strings.Compare(a.Identity, b.Identity)
	})
	offers := []fleet.Offer{}
	for _, poller := range pollers {
		var offer fleet.Offer
		if json.Unmarshal([]byte(poller.Identity), &offer) == nil && offer.Slots+offer.CheckSlots > 0 &&
			time.Since(poller.LastAccessTime) < 2*longPoll {
			offers = append(offers, offer)
		}
	}
	return offers
}

// queueFor names the task queue for an agent's jobs or, with none, for checks.
func queueFor(fleet, agent string) string {
	if agent == "" {
		return fleet + "/checks"
	}
	return fleet + "/agent/" + agent
}

func (c *Conn) describe(ctx context.Context, job string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	return c.client.WorkflowService().DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: c.namespace, Execution: &common.WorkflowExecution{WorkflowId: job},
	})
}

func notFound(err error) bool {
	_, is := errors.AsType[*serviceerror.NotFound](err)
	return is
}
