package bedrock

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// A frame of AWS's event stream is a prelude (the frame's length, the headers' length, a checksum), the headers,
// the payload and a checksum.
const (
	preludeSize  = 12
	checksumSize = 4
	maxFrameSize = 32 << 20
)

// valueSizes gives the size of a header's value by its type; -1 means that two bytes of length come first.
var valueSizes = [...]int{0, 0, 1, 2, 4, 8, -1, -1, 8, 16}

var errDamaged = errors.New("a frame of the event stream is damaged")

// frame is an event or, when failed, an exception or error.
type frame struct {
	name, payload string
	failed        bool
}

type frameReader struct {
	body   io.Reader
	buffer []byte
}

// next returns io.EOF only between frames.
func (r *frameReader) next() (frame, error) {
	data := slices.Grow(r.buffer[:0], preludeSize)[:preludeSize]
	if _, err := io.ReadFull(r.body, data); err != nil {
		return frame{}, err
	}
	size, headersSize := int64(binary.BigEndian.Uint32(data)), int64(binary.BigEndian.Uint32(data[4:]))
	if !intact(data) || size > maxFrameSize || size < preludeSize+headersSize+checksumSize {
		return frame{}, errDamaged
	}
	data = slices.Grow(data, int(size-preludeSize))[:size]
	r.buffer = data
	if _, err := io.ReadFull(r.body, data[preludeSize:]); errors.Is(err, io.EOF) {
		return frame{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return frame{}, err
	}
	if !intact(data) {
		return frame{}, errDamaged
	}
	content := string(data[preludeSize : size-checksumSize])
	return newFrame(content[:headersSize], content[headersSize:])
}

// intact checks data that ends with its own checksum.
func intact(data []byte) bool {
	end := len(data) - checksumSize
	return crc32.ChecksumIEEE(data[:end]) == binary.BigEndian.Uint32(data[end:])
}

func newFrame(headers, payload string) (frame, error) {
	f := frame{payload: payload}
	for headers != "" {
		name, value, rest, ok := cutHeader(headers)
		if !ok {
			return frame{}, errDamaged
		}
		switch name {
		case ":message-type":
			f.failed = value != "event"
		case ":event-type", ":exception-type", ":error-code":
			f.name = value
		case ":error-message":
			f.payload = value
		}
		headers = rest
	}
	return f, nil
}

// cutHeader reads a byte of length, a name, a byte of type and a value.
func cutHeader(headers string) (name, value, rest string, ok bool) {
	typeAt := 1 + int(headers[0])
	if typeAt >= len(headers) || int(headers[typeAt]) >= len(valueSizes) {
		return "", "", "", false
	}
	name, rest = headers[1:typeAt], headers[typeAt+1:]
	size := valueSizes[headers[typeAt]]
	if size < 0 && len(rest) >= 2 {
		size, rest = int(rest[0])<<8|int(rest[1]), rest[2:]
	}
	if size < 0 || size > len(rest) {
		return "", "", "", false
	}
	return name, rest[:size], rest[size:], true
}
