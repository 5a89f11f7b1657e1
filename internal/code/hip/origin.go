package hip

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Origin says how a listing was made. It is the listing's last line, so a saved schedule holds it too.
type Origin struct {
	// Compiler is its name and version.
	Compiler string `json:"compiler"`
	// Headers is empty for IR and bitcode.
	Headers string `json:"headers,omitempty"`
	// Warnings say where the code may differ from that of the user's own build.
	Warnings []string `json:"warnings,omitempty"`
}

const originMark = "; collsim compiled this: "

func (o Origin) appendTo(listing []byte) ([]byte, error) {
	text, err := json.Marshal(o)
	return slices.Concat(listing, []byte(originMark), text, []byte("\n")), err
}

// OriginOf returns how a listing was made, if Compile made it.
func OriginOf(listing []byte) (o Origin, ok bool) {
	listing = bytes.TrimSpace(listing)
	text, ok := bytes.CutPrefix(listing[bytes.LastIndexByte(listing, '\n')+1:], []byte(originMark))
	ok = ok && json.Unmarshal(text, &o) == nil
	return o, ok
}
