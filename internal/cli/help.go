package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// assist gives every command what cobra leaves out:
// an example with a wrong number of arguments, and the toolsets' names to complete.
func (a *app) assist(cmd *cobra.Command) {
	if !cmd.HasParent() {
		cmd.InitDefaultCompletionCmd()
	}
	switch {
	case cmd.Name() == "completion":
		cmd.Example = "  tilopay-mcp completion bash --help"
	case cmd.HasParent() && cmd.Parent().Name() == "completion":
		cmd.Example = "  " + cmd.CommandPath() + " > FILE"
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w. For example:\n%s", err, cmd.Example)
			}
			return nil
		}
	}
	if cmd.Flags().Lookup("toolsets") != nil {
		_ = cmd.RegisterFlagCompletionFunc("toolsets", a.completeToolsets) // The flag exists, and is registered once.
	}
	for _, child := range cmd.Commands() {
		a.assist(child)
	}
}

func (a *app) completeToolsets(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	g, err := a.gate()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return g.Registry.ToolsetNames(), cobra.ShellCompDirectiveNoFileComp
}
