package knowledge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"github.com/superset-loupe/loupe/shared/tools"
)

// Folder provides the Markdown documents and the verified queries under a folder, to every user.
type Folder struct {
	documents []Document // the queries' first
	queries   map[string]*query
	ranker    func() *Ranker // built by the first search, so that start-up does not pay for it
}

// OpenFolder reads a folder, and reports every file that it cannot use.
func OpenFolder(dir string) (*Folder, error) {
	files, err := Files(dir)
	if err != nil {
		return nil, err
	}
	documents, queries, faults := make([]Document, len(files)), make([]*query, len(files)), make([]error, len(files))
	var readers errgroup.Group
	readers.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, name := range files {
		readers.Go(func() error {
			documents[i], queries[i], faults[i] = readEntry(filepath.Join(dir, name), norm.NFC.String(name))
			return nil
		})
	}
	_ = readers.Wait() // the faults are kept by file

	f := &Folder{queries: map[string]*query{}}
	var prose []Document
	for i, q := range queries {
		switch {
		case q == nil && documents[i].Body != "":
			prose = append(prose, documents[i])
		case q == nil:
		case f.queries[q.name] != nil:
			faults[i] = fmt.Errorf("%s has the same name as another query; rename one", filepath.Join(dir, files[i]))
		default:
			f.queries[q.name], f.documents = q, append(f.documents, documents[i])
		}
	}
	f.documents = append(f.documents, prose...)
	f.ranker = sync.OnceValue(func() *Ranker { return NewRanker(f.documents) })
	return f, errors.Join(faults...)
}

func readEntry(file, id string) (Document, *query, error) {
	text, err := readText(file)
	if err != nil {
		return Document{}, nil, err
	}
	name, isQuery := stemOf(path.Base(id), queryEndings)
	if !isQuery {
		return parseMarkdown(id, text), nil, nil
	}
	q, err := parseQuery(file, name, text)
	if err != nil {
		return Document{}, nil, err
	}
	return q.document(), q, nil
}

// Index lists every document in as much detail as fits or, when even their ids do not, the folders.
func (f *Folder) Index(budget int) string {
	head := ""
	if len(f.queries) > 0 {
		head = fmt.Sprintf("Ids that start with %s are verified queries (%d). When one answers the question, prefer it: run it with %s.\n",
			queryPrefix, len(f.queries), VerifiedTool)
	}
	for _, describe := range []func(Document) string{
		func(d Document) string { return strings.TrimSuffix(d.ID+": "+d.Title+" - "+d.Summary, " - ") },
		func(d Document) string { return d.ID + ": " + d.Title },
		func(d Document) string { return d.ID },
	} {
		if list, left := listOf(head, f.documents, describe, budget); left == 0 {
			return list
		}
	}
	counts := map[string]int{}
	for _, document := range f.documents[len(f.queries):] {
		if folder := path.Dir(document.ID); folder != "." {
			counts[folder]++
		}
	}
	folders := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(folders, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	head += fmt.Sprintf("There are %d documents, too many to list, so search them. Among them:\n", len(f.documents))
	list, _ := listOf(head, folders, func(folder string) string { return fmt.Sprintf("%s/ (%d)", folder, counts[folder]) }, budget/2)
	// An even sample says more about what there is than the first few do.
	var sample []Document
	for run := range slices.Chunk(f.documents, 1+len(f.documents)*128/max(budget, 1)) {
		sample = append(sample, run[0])
	}
	list, _ = listOf(list+"\n", sample, func(d Document) string { return d.ID + ": " + d.Title }, budget)
	return list
}

// listOf adds a line for each item while they fit, and says how many did not.
func listOf[T any](head string, items []T, describe func(T) string, budget int) (list string, left int) {
	text := []byte(head)
	for left = len(items); left > 0; left-- {
		line := "- " + describe(items[len(items)-left]) + "\n"
		if len(text)+len(line) > budget {
			break
		}
		text = append(text, line...)
	}
	return strings.TrimSpace(string(text)), left
}

// Search implements Provider.
func (f *Folder) Search(_ context.Context, _ *tools.Scope, text string, limit int) ([]Document, error) {
	return f.ranker().Search(text, limit), nil
}

// Read implements Provider. It never opens a file, so an id cannot lead out of the folder. An id that leaves
// out the folder or the ending will do where it fits one document.
func (f *Folder) Read(_ context.Context, _ *tools.Scope, id string) (Document, error) {
	var near []Document
	wanted, _ := stemOf(norm.NFC.String(id), documentEndings)
	for _, document := range f.documents {
		if document.ID == id {
			return document, nil
		}
		name, _ := stemOf(strings.TrimPrefix(document.ID, queryPrefix), documentEndings)
		if strings.EqualFold(name, wanted) || strings.EqualFold(path.Base(name), wanted) {
			near = append(near, document)
		}
	}
	if len(near) != 1 {
		return Document{}, noSuchDocument(id)
	}
	return near[0], nil
}
