package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/code/object"
	"github.com/collsim/collsim/internal/input/scenario"
)

func newList() *cobra.Command {
	var format formatFlag
	var options object.ListOptions
	cmd := &cobra.Command{
		Use:   "list [FILE]",
		Short: "List what is built in, or the kernels of a file",
		Long: `List the built-in topologies, scenarios, policies and assumptions.

With FILE, list its chips, kernels and arguments. It may be HIP source, LLVM IR or bitcode, a listing, a code object,
a bundle, or an object, archive, library or executable.`,
		Example: "  collsim list\n  collsim list --format json\n  collsim list librccl.so --arch gfx942",
		Args:    withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				inventory, err := object.List(cmd.Context(), args[0], options)
				if err != nil {
					return err
				}
				return format.printer(cmd).File(inventory)
			}
			for _, name := range []string{"arch", "include", "define"} {
				if cmd.Flags().Changed(name) {
					return fmt.Errorf("--%s needs a FILE", name)
				}
			}
			catalog, err := scenario.NewCatalog()
			if err != nil {
				return err
			}
			return format.printer(cmd).List(catalog)
		},
	}
	format.add(cmd)
	cmd.Flags().StringVar(&options.Chip, "arch", "", "list only the code for `CHIP`; source is compiled for it, or else for gfx942")
	cmd.Flags().StringArrayVarP(&options.Include, "include", "I", nil, "search `DIR` for the headers of source")
	cmd.Flags().StringArrayVarP(&options.Defines, "define", "D", nil, "define `NAME=VALUE` in source")
	return cmd
}
