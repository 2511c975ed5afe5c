package agent

// decodeText reads an agent that has no protocol: all of stdout is its answer,
// and its exit status is its conclusion.
func decodeText(t *turn) *lineWriter {
	return plainLines(t, Say)
}
