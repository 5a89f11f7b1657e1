package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/collsim/collsim/internal/input/decode"
)

// Build names the running program: by its version if that pins the source, and else by a hash of the executable.
func Build() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		vcs := map[string]string{}
		for _, s := range info.Settings {
			vcs[s.Key] = s.Value
		}
		switch {
		case vcs["vcs.modified"] == "false":
			return "commit " + vcs["vcs.revision"], nil
		case info.Main.Sum != "":
			return info.Main.Version, nil
		}
	}
	path, err := os.Executable()
	var data []byte
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot tell which build of collsim this is: %w", err)
	}
	return fmt.Sprintf("executable %.8x", sha256.Sum256(data)), nil
}

// fingerprint covers all the input that a point depends on, but not where the files lie.
func (g *Grid) fingerprint() string {
	for i := range g.size {
		_, _ = g.prepare(g.changes(i)) // only to read the point's files; a fault becomes its row
	}
	hash := sha256.New()
	put(hash, "scenario", string(g.file.Source.Text))
	if g.variant != nil {
		put(hash, "case", g.variant.Name)
	}
	for _, a := range g.file.Attachments() {
		put(hash, "file", a.Path, string(a.Text))
	}
	putValue(hash, &decode.Value{Kind: decode.Map, Fields: g.overrides})
	putValue(hash, &decode.Value{Kind: decode.Map, Fields: g.axes})
	return hex.EncodeToString(hash.Sum(nil))
}

func put(hash io.Writer, texts ...string) {
	for _, text := range texts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(text), text) // a hash cannot fail
	}
}

func putValue(hash io.Writer, n *decode.Value) {
	put(hash, fmt.Sprint(int(n.Kind), len(n.Items), len(n.Fields)), n.Text)
	for _, item := range n.Items {
		putValue(hash, item)
	}
	for _, f := range n.Fields {
		put(hash, f.Key)
		putValue(hash, f.Value)
	}
}
