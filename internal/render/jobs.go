package render

import (
	"time"

	"ralph/internal/status"
	"ralph/internal/text"
)

// Jobs prints a row for each job, and what would move the newest stuck one on.
func Jobs(out *Stream, jobs []status.JobStatus) {
	rows, next := make([]status.TaskStatus, len(jobs)), ""
	for i, job := range jobs {
		if rows[i] = job.Row(); job.Next != "" {
			next = job.Next
		}
	}
	Tasks(out, rows)
	if next != "" {
		out.Printf("\nNext: %s\n", next)
	}
}

// Job prints what a job was asked, its answer, and how it stands.
func Job(out *Stream, job status.JobStatus) {
	for _, section := range [][2]string{
		{"Asked at " + job.Started.Local().Format(time.DateTime), job.Text}, {"Answer", job.Answer},
	} {
		if section[1] != "" {
			out.Printf("%s\n", out.Paint(Bold, section[0]))
			out.Hang("  ", text.Clean(section[1]))
			out.Printf("\n")
		}
	}
	Jobs(out, []status.JobStatus{job})
}
