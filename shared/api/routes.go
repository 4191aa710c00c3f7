package api

import "net/http"

// Prefix is where the routes live.
const Prefix = "/api/v1/ai"

// Route is one entry of the API. The server, the functions and the stack are all built from these.
type Route struct {
	Name       string // of its function
	Method     string
	Path       string // under Prefix; a trailing slash is optional
	Streams    bool
	CallsModel bool // in worker mode too
	handle     func(*Server, *call) error
}

// The routes.
var (
	ListAgents     = Route{Name: "list-agents", Method: http.MethodGet, Path: "/agent", handle: (*Server).listAgents}
	ListModels     = Route{Name: "list-models", Method: http.MethodGet, Path: "/model", handle: (*Server).listModels}
	CreateThread   = Route{Name: "create-thread", Method: http.MethodPost, Path: "/thread", handle: (*Server).createThread}
	ListThreads    = Route{Name: "list-threads", Method: http.MethodGet, Path: "/thread", handle: (*Server).listThreads}
	GetThread      = Route{Name: "get-thread", Method: http.MethodGet, Path: "/thread/{uuid}", handle: (*Server).getThread}
	UpdateThread   = Route{Name: "update-thread", Method: http.MethodPut, Path: "/thread/{uuid}", handle: (*Server).updateThread}
	DeleteThread   = Route{Name: "delete-thread", Method: http.MethodDelete, Path: "/thread/{uuid}", handle: (*Server).deleteThread}
	PostMessage    = Route{Name: "post-message", Method: http.MethodPost, Path: "/thread/{uuid}/message", handle: (*Server).postMessage}
	Stream         = Route{Name: "stream", Method: http.MethodGet, Path: "/thread/{uuid}/stream", Streams: true, handle: (*Server).stream}
	Cancel         = Route{Name: "cancel", Method: http.MethodPost, Path: "/thread/{uuid}/cancel", handle: (*Server).cancel}
	PostToolResult = Route{Name: "tool-result", Method: http.MethodPost, Path: "/thread/{uuid}/tool-result", handle: (*Server).postToolResult}
	PostFeedback   = Route{Name: "feedback", Method: http.MethodPost, Path: "/feedback", handle: (*Server).postFeedback}
	SuggestPrompts = Route{Name: "suggested-prompts", Method: http.MethodPost, Path: "/suggested-prompts", CallsModel: true, handle: (*Server).suggestPrompts}
	RunAgent       = Route{Name: "ag-ui", Method: http.MethodPost, Path: "/ag-ui", Streams: true, handle: (*Server).runAgent}
)

// Routes is the route table.
var Routes = []Route{
	ListAgents, ListModels, CreateThread, ListThreads, GetThread, UpdateThread, DeleteThread,
	PostMessage, Stream, Cancel, PostToolResult, PostFeedback, SuggestPrompts, RunAgent,
}
