package core_test

import (
	"ralph/internal/core"
	"ralph/internal/schedule"
)

func init() { core.Scheduler.Next, core.Scheduler.Unwanted = schedule.Next, schedule.Unwanted }
