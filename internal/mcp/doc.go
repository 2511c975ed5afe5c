// Package mcp is the Model Context Protocol server: a thin face on status and control, for an agent
// that operates ralph.
//
// "approve" is offered only on request, so that an agent does not pass its own gate by default. An
// approval, or feedback on held work, is for the version that "diff" last gave.
package mcp
