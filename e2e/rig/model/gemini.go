package model

import (
	"net/http"
	"path"
	"strings"
)

// gemini is a request to the Gemini API.
type gemini struct {
	path string // ends in MODEL:METHOD

	SystemInstruction geminiMessage
	Contents          []geminiMessage
	Tools             []struct{ FunctionDeclarations []struct{ Name string } }
}

type geminiMessage struct {
	Role  string
	Parts []struct {
		Text             string
		FunctionResponse *struct {
			Response struct{ Output, Error string }
		}
	}
}

func (x *gemini) request() Request {
	var req Request
	req.Model, _, _ = strings.Cut(path.Base(x.path), ":")
	for _, part := range x.SystemInstruction.Parts {
		req.addSystem(part.Text)
	}
	for _, group := range x.Tools {
		for _, tool := range group.FunctionDeclarations {
			req.Tools = append(req.Tools, tool.Name)
		}
	}
	for _, message := range x.Contents {
		if message.Role != "user" {
			continue
		}
		var texts []string
		for _, part := range message.Parts {
			if result := part.FunctionResponse; result != nil {
				req.addToolResult(result.Response.Output, result.Response.Error)
			}
			texts = append(texts, part.Text)
		}
		req.addUser(texts...)
	}
	return req
}

func (x *gemini) answer(w http.ResponseWriter, a answer) {
	var parts []object
	if a.text != "" {
		parts = append(parts, object{"text": a.text})
	}
	if a.call != nil {
		parts = append(parts, object{"functionCall": object{"name": a.call.tool, "args": a.call.args}})
	}
	response := object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens,
			"totalTokenCount": InputTokens + OutputTokens,
		},
	}
	if strings.HasSuffix(x.path, ":streamGenerateContent") {
		writeEvent(w, response)
	} else {
		writeJSON(w, http.StatusOK, response)
	}
}

func (x *gemini) fail(w http.ResponseWriter, f failure) {
	detail := object{"code": f.status, "message": f.message(), "status": "INTERNAL"}
	switch f.status {
	case http.StatusUnauthorized:
		detail["status"] = "UNAUTHENTICATED"
	case http.StatusTooManyRequests:
		detail["status"] = "RESOURCE_EXHAUSTED"
	}
	switch f.cause {
	case noCredit:
		detail["message"] = "Your prepayment credits are depleted."
	case noModel:
		detail["status"] = "NOT_FOUND"
		detail["message"] = "models/" + x.request().Model + " is not found for API version v1beta."
	case noCapacity:
		detail["status"], detail["message"] = "UNAVAILABLE", "The model is overloaded. Please try again later."
	}
	if f.isUsageLimit() || f.cause == busy {
		// gemini tells a daily quota from a passing one by its id, and retries any other for minutes.
		detail["details"] = []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
		}}
	}
	writeJSON(w, f.status, object{"error": detail})
}
