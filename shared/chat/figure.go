package chat

// Figure is a number in an answer and where it came from.
type Figure struct {
	Text   string  `json:"text"` // as it stands in the answer
	At     int     `json:"at"`   // where it starts, in code points
	Found  bool    `json:"found"`
	Source *Source `json:"source,omitempty"`
}

// SourceKind says what a figure was traced to.
type SourceKind string

// The kinds of source.
const (
	FromCell     SourceKind = "cell"
	FromTotal    SourceKind = "total"   // of a column, or of some of its rows
	FromCount    SourceKind = "count"   // of a result's rows
	FromDerived  SourceKind = "derived" // by one step of arithmetic
	FromQuestion SourceKind = "question"
	FromPage     SourceKind = "page"
	FromQuery    SourceKind = "query" // a bound, as in "over 100"
)

// Source is the evidence for a figure.
type Source struct {
	Kind        SourceKind `json:"kind"`
	Description string     `json:"description"` // reads on from the figure's text
	Cells       []Cell     `json:"cells,omitempty"`
}

// Cell points into the display of a call, by positions from 0.
type Cell struct {
	CallID string `json:"call_id"`
	Row    *int   `json:"row,omitempty"` // nil is the whole column
	Column int    `json:"column"`
}
