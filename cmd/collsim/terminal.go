package main

import (
	"io"
	"os"

	"golang.org/x/term"
)

// terminal returns w as a file, if it is a terminal that takes escape sequences.
func terminal(w io.Writer) (*os.File, bool) {
	file, ok := w.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// wantsColour follows https://no-color.org.
func wantsColour(w io.Writer) bool {
	_, ok := terminal(w)
	return ok && os.Getenv("NO_COLOR") == ""
}
