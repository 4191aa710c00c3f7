package config

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// decoder fills a struct from YAML nodes over its defaults, noting the line of each key. Its faults never
// quote a value, which might be a secret in the wrong place.
type decoder struct {
	source  *Source
	faults  []error
	nodes   int
	merging []*yaml.Node
}

func (d *decoder) fault(node *yaml.Node, path, format string, args ...any) {
	d.faults = append(d.faults, d.source.errorAt(node.Line, path, format, args...))
}

// spend counts a node, and reports whether to go on.
func (d *decoder) spend(node *yaml.Node, path string) bool {
	if d.nodes++; d.nodes == maxNodes {
		d.fault(node, path, "the file has too many values once its aliases are expanded")
	}
	return d.nodes < maxNodes
}

var expected = map[reflect.Kind]string{
	reflect.String: "text", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false",
	reflect.Slice: "a list, such as [a, b]", reflect.Map: "keys and values", reflect.Struct: "keys and values",
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, path string) {
	if !d.spend(node, path) {
		return
	}
	secret, isSecret := target.Addr().Interface().(*Secret)
	switch kind := target.Kind(); {
	case node.Kind == yaml.AliasNode:
		d.decode(node.Alias, target, path)
	case node.ShortTag() == "!!null": // the default stands
	case isSecret:
		d.secret(node, secret, path)
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(node, target.Elem(), path)
	case node.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		d.mapping(node, target, path, false)
	case node.Kind == yaml.SequenceNode && kind == reflect.Slice:
		target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
		for i, element := range node.Content {
			d.source.lines[join(path, strconv.Itoa(i))] = element.Line
			d.decode(element, target.Index(i), join(path, strconv.Itoa(i)))
		}
	case node.Kind == yaml.ScalarNode && kind == reflect.String:
		target.SetString(node.Value)
	case node.Kind == yaml.ScalarNode && kind == reflect.Int:
		// YAML would read 010 as eight, and round 1.5 down.
		number, err := strconv.Atoi(strings.ReplaceAll(node.Value, "_", ""))
		if target.SetInt(int64(number)); err != nil {
			d.fault(node, path, "expected a whole number, with no unit or separator")
		}
	case strings.ContainsRune(node.Value, '\u00a0'):
		d.fault(node, path, "expected %s, but %s", expected[kind], noBreakSpaces)
	case node.Kind != yaml.ScalarNode || kind == reflect.Struct || node.Decode(target.Addr().Interface()) != nil:
		d.fault(node, path, "expected %s", expected[kind])
	}
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

func (d *decoder) secret(node *yaml.Node, secret *Secret, path string) {
	*secret = Literal(node.Value)
	if node.Kind == yaml.MappingNode {
		d.mapping(node, reflect.ValueOf(secret).Elem(), path, false)
	}
	switch {
	case node.Kind != yaml.ScalarNode && (secret.Env == "") == (secret.ID == ""):
		d.fault(node, path, "expected text, {env: NAME} or {secret: ID}")
	case secret.Env != "" && !variableName.MatchString(secret.Env):
		d.fault(node, path, "env takes the name of a variable in capitals, such as MODEL_KEY, and not its value")
	case strings.HasPrefix(node.Value, "${"):
		d.fault(node, path, "variables are not expanded; write {env: NAME}")
	}
	d.source.secrets[path] = new(*secret) // the copy shares its value
}

func (d *decoder) mapping(node *yaml.Node, target reflect.Value, path string, merged bool) {
	fields := fieldsOf(target)
	for pair := range slices.Chunk(node.Content, 2) { // merged keys first, so that the mapping's own win
		if pair[0].ShortTag() == "!!merge" {
			d.merge(pair[1], target, path)
		}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		at := join(path, key.Value)
		if key.ShortTag() == "!!merge" {
			continue
		}
		if d.misplaced(key, value, path) {
			continue
		}
		if first, seen := d.source.lines[at]; seen && !merged {
			d.fault(key, at, "this key is already set on line %d; keep one", first)
			continue
		} else if !merged {
			d.source.lines[at] = key.Line
		}
		if target.Kind() == reflect.Map {
			d.entry(value, target, key.Value, at)
		} else if field, ok := fields[key.Value]; ok {
			d.decode(value, field, at)
		} else {
			d.fault(key, path, "%s", Unknown("key", key.Value, slices.Collect(maps.Keys(fields))))
		}
	}
}

var plainKey = regexp.MustCompile(`^[A-Za-z_]{0,24}$`)

// misplaced reports a key with no value that is really a value, or holds one, as in {api_key:abc}.
func (d *decoder) misplaced(key, value *yaml.Node, path string) bool {
	if value.ShortTag() != "!!null" || plainKey.MatchString(key.Value) {
		return false
	}
	if name, _, joined := strings.Cut(key.Value, ":"); joined {
		d.fault(key, join(path, name), "put a space after the colon")
	} else {
		d.fault(key, path, "a key here has no value, or a value has no key; write key: value")
	}
	return true
}

func (d *decoder) merge(node *yaml.Node, target reflect.Value, path string) {
	if node.Kind != yaml.AliasNode || node.Alias.Kind != yaml.MappingNode || slices.Contains(d.merging, node.Alias) {
		d.fault(node, path, "<< takes one alias of another mapping, such as *name")
		return
	}
	if d.spend(node, path) {
		d.merging = append(d.merging, node.Alias)
		d.mapping(node.Alias, target, path, true)
		d.merging = d.merging[:len(d.merging)-1]
	}
}

func (d *decoder) entry(node *yaml.Node, target reflect.Value, key, path string) {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	element := reflect.New(target.Type().Elem()).Elem()
	if existing := target.MapIndex(reflect.ValueOf(key)); existing.IsValid() {
		element.Set(existing)
	} else if fresh, ok := element.Addr().Interface().(interface{ setDefaults() }); ok {
		fresh.setDefaults()
	}
	d.decode(node, element, path)
	target.SetMapIndex(reflect.ValueOf(key), element)
}

// fieldsOf returns a struct's fields by key, with those of its inline structs.
func fieldsOf(target reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for i := 0; target.Kind() == reflect.Struct && i < target.NumField(); i++ {
		if tag := target.Type().Field(i).Tag.Get("yaml"); tag == ",inline" {
			maps.Copy(fields, fieldsOf(target.Field(i)))
		} else if tag != "" {
			fields[tag] = target.Field(i)
		}
	}
	return fields
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }
