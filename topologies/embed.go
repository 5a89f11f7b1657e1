// Package topologies holds the built-in topology files.
package topologies

import "embed"

// FS has one YAML file for each built-in topology.
//
//go:embed *.yaml
var FS embed.FS
