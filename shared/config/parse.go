package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

const (
	maxFileBytes  = 1 << 20
	noBreakSpaces = "the file has no-break spaces, as pasted text may; make them plain spaces"
	maxNodes      = 200_000 // with aliases expanded
)

// Load reads a file, or returns the defaults when path is empty.
func Load(path string) (*Config, error) {
	if path == "" {
		return Parse("", nil)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	return Parse(path, text)
}

// Parse reads a configuration, reporting every fault with its line. It resolves no secret.
func Parse(file string, text []byte) (*Config, error) {
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is over 1 MiB; put long texts in the knowledge folder", file)
	}
	config := defaults()
	source, err := Decode(file, text, config)
	if err != nil {
		return nil, err
	}
	config.Source = *source
	config.Knowledge.complete()
	if err := config.validate(); err != nil {
		return nil, err
	}
	return config, nil
}

// Source is the file that settings came from.
type Source struct {
	file    string
	lines   map[string]int     // of each key that the file sets, by path
	secrets map[string]*Secret // by path
}

// Decode reads YAML over the struct that target points to, by its yaml tags. An unknown key is a fault.
func Decode(file string, text []byte, target any) (*Source, error) {
	source := &Source{file: file, lines: map[string]int{}, secrets: map[string]*Secret{}}
	reader := decoder{source: source}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return source, errors.Join(reader.faults...)
		} else if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
			return nil, source.errorAt(syntax.Mark.Line, "", "this is not valid YAML: %s (%s)", syntax.Message, syntaxAdvice(syntax, text))
		} else if err != nil {
			return nil, fmt.Errorf("%s is not valid YAML: %w", file, err)
		}
		reader.decode(document.Content[0], reflect.ValueOf(target).Elem(), "")
	}
}

func syntaxAdvice(fault *yaml.LoadError, text []byte) string {
	switch {
	case strings.Contains(fault.Message, "UTF") || strings.Contains(fault.Message, "control characters"):
		return "save the file as UTF-8"
	case bytes.HasPrefix(text, []byte("```")):
		return "remove the ``` lines around it"
	case bytes.ContainsRune(text, '\u00a0'):
		return noBreakSpaces
	}
	return "indent with spaces, and quote a value that holds a colon"
}

// Path returns the file that a value of the configuration names, which is relative to the configuration.
func (s *Source) Path(name string) string {
	if name == "" || filepath.IsAbs(name) || strings.Contains(name, "://") {
		return name
	}
	return filepath.Join(filepath.Dir(s.file), name)
}

// Errorf returns a fault of the key at a path such as tiers.default.model or policies.0, with its line.
func (s *Source) Errorf(path, format string, args ...any) error {
	line := 0
	for at := path; line == 0 && at != ""; at = at[:max(0, strings.LastIndexByte(at, '.'))] {
		line = s.lines[at]
	}
	return s.errorAt(line, path, format, args...)
}

func (s *Source) errorAt(line int, path, format string, args ...any) error {
	place := cmp.Or(s.file, "configuration")
	if line > 0 {
		place += ", line " + strconv.Itoa(line)
	}
	if path != "" {
		place += ": " + path
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// Unknown words the fault of a name that is not among the known ones, with the nearest of them.
func Unknown(what, name string, known []string) string {
	if len(known) == 0 {
		return fmt.Sprintf("unknown %s %q; none is defined", what, name)
	}
	known = slices.Sorted(slices.Values(known))
	if name == "" {
		return fmt.Sprintf("the %s is missing; choose from: %s", what, strings.Join(known, ", "))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(name, a) - distance(name, b) })
	return fmt.Sprintf("unknown %s %q; did you mean %q? (known: %s)", what, name, nearest, strings.Join(known, ", "))
}

// distance counts a name that is only part of the known one, such as timeout, as close.
func distance(name, known string) int {
	if name = strings.ToLower(name[:min(len(name), 64)]); len(name) > 2 && strings.Contains(known, name) {
		return 1
	}
	return levenshtein.ComputeDistance(name, known)
}
