package temporal

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"ralph/internal/fleet"
)

// The names that Temporal knows.
const (
	jobWorkflow    = "ralph.Job"
	leaseActivity  = "ralph.Lease"
	rejoinActivity = "ralph.Rejoin"
)

const (
	maxErrors = 3  // of workers that could not do a job
	maxLost   = 10 // since a job may be what kills its workers
	// noDeadline leaves the timing of a job to its worker, which knows the timeouts.
	noDeadline = 365 * 24 * time.Hour
)

// runJob grants leases until a worker has done the job. Only the current lease's
// activity can complete, so a result from any earlier one is refused by the server.
func runJob(ctx workflow.Context, job fleet.Job) (fleet.Result, error) {
	lease := fleet.Lease{Job: job}
	for errs, lost := 0, 0; ; {
		lease.Token++
		result, heard := grant(ctx, lease)
		lease.From = cmp.Or(result.Saved, lease.From)
		result.Saved = lease.From
		switch {
		case result.Done || ctx.Err() != nil:
			return result, nil
		case result.Error != "":
			if errs++; errs == maxErrors {
				return result, nil
			}
		case !heard:
			if lost++; lost == maxLost {
				result.Error = fmt.Sprintf("it is the last of %d workers to fall silent with this job", lost)
				return result, nil
			}
		}
	}
}

// grant sees one lease through, and reports whether its worker ended it.
//
// Heartbeats also stop while the server is down, and it times the activity out
// when it is back. So the first half of a lease's silence ends only the activity:
// the holder has the second half to take up another, from its own inbox.
func grant(ctx workflow.Context, lease fleet.Lease) (result fleet.Result, heard bool) {
	name, options := leaseActivity, workflow.ActivityOptions{
		TaskQueue:           queueFor(workflow.GetInfo(ctx).TaskQueueName, lease.Agent),
		StartToCloseTimeout: noDeadline, HeartbeatTimeout: lease.Lease / 2, WaitForCancellation: true,
		RetryPolicy: &sdk.RetryPolicy{MaximumAttempts: 1}, DisableEagerExecution: true,
	}
	var last fleet.Progress
	for n := 0; ; n++ {
		options.ActivityID = activityID(lease.Token, n)
		err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), name, lease).Get(ctx, &result)
		if err == nil {
			return result, true
		}
		timeout, _ := errors.AsType[*sdk.TimeoutError](err)
		silent := timeout != nil && timeout.TimeoutType() == enums.TIMEOUT_TYPE_HEARTBEAT
		if silent && timeout.HasLastHeartbeatDetails() {
			_ = timeout.LastHeartbeatDetails(&last)
		}
		// A worker starts nothing until a heartbeat has named its inbox.
		if !silent || last.Inbox == "" || ctx.Err() != nil {
			return fleet.Result{Worker: last.Worker, Saved: last.Saved}, false
		}
		name, options.TaskQueue, options.ScheduleToStartTimeout = rejoinActivity, last.Inbox, lease.Lease/2
	}
}

func activityID(token, n int) string { return fmt.Sprintf("%d.%d", token, n) }

func tokenOf(activityID string) (token int) {
	_, _ = fmt.Sscanf(activityID, "%d.", &token)
	return token
}
