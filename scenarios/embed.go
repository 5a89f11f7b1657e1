// Package scenarios holds the built-in scenario files.
package scenarios

import "embed"

// FS has one folder for each topic.
//
//go:embed */*.yaml compiled races
var FS embed.FS
