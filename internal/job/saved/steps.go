package saved

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/collsim/collsim/sim/engine"
)

// A step is its action in one byte, then its actor, sequence number and part in four each, little-endian.
// The list is compressed with zlib, whose checksum also shows damage.
const (
	stepSize = 13
	maxSteps = 1 << 24
)

type stepsJSON struct {
	Count  int    `json:"count"`
	Packed []byte `json:"zlib,omitempty"`
}

func packSteps(steps []engine.ID) (stepsJSON, error) {
	if len(steps) == 0 {
		return stepsJSON{}, nil
	}
	if len(steps) > maxSteps {
		return stepsJSON{}, fmt.Errorf("a schedule of %d steps is too long to save", len(steps))
	}
	raw := make([]byte, 0, len(steps)*stepSize)
	for _, id := range steps {
		raw = append(raw, id.Action)
		for _, word := range [...]uint32{uint32(id.Actor), id.Seq, uint32(id.Part)} {
			raw = binary.LittleEndian.AppendUint32(raw, word)
		}
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, err := w.Write(raw)
	err = errors.Join(err, w.Close())
	return stepsJSON{len(steps), packed.Bytes()}, err
}

func (s stepsJSON) unpack() ([]engine.ID, error) {
	count := s.Count
	if count == 0 && len(s.Packed) == 0 {
		return nil, nil
	}
	if count < 0 || count > maxSteps {
		return nil, fmt.Errorf("there cannot be %d of them", count)
	}
	r, err := zlib.NewReader(bytes.NewReader(s.Packed))
	if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(r, int64(count)*stepSize+1))
	if err != nil {
		return nil, err
	}
	if len(raw) != count*stepSize {
		return nil, fmt.Errorf("there should be %d of them", count)
	}
	steps, word := make([]engine.ID, count), binary.LittleEndian.Uint32
	for i := range steps {
		b := raw[i*stepSize:]
		steps[i] = engine.ID{Action: b[0], Actor: int32(word(b[1:])), Seq: word(b[5:]), Part: int32(word(b[9:]))}
	}
	return steps, nil
}
