// The probe prints a line for each thing that a script may rely on in the commands and their flags.
package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agones-operator/agones-olm/pkg/cli"
)

func main() {
	root := cli.Commands()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	describe(root.Name(), root)
}

func describe(path string, command *cobra.Command) {
	fmt.Println(path)
	describeFlag := func(flag *pflag.Flag) {
		fmt.Printf("%s --%s is %s, by default %q\n", path, flag.Name, flag.Value.Type(), flag.DefValue)
		if flag.Shorthand != "" {
			fmt.Printf("%s --%s is also -%s\n", path, flag.Name, flag.Shorthand)
		}
		if flag.Annotations[cobra.BashCompOneRequiredFlag] == nil {
			fmt.Printf("%s --%s is optional\n", path, flag.Name)
		}
	}
	command.LocalFlags().VisitAll(describeFlag)
	command.InheritedFlags().VisitAll(describeFlag)
	for _, child := range command.Commands() {
		for _, name := range append([]string{child.Name()}, child.Aliases...) {
			describe(path+" "+name, child)
		}
	}
}
