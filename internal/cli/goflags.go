package cli

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// respell gives long flags their second dash: kong would read -force as five short
// flags. As in Go's flag package, nothing after a request for help is read.
func respell(model *kong.Application, args []string) []string {
	takesValue := map[string]bool{}
	for _, command := range model.Leaves(false) {
		for _, flag := range command.Flags {
			takesValue[flag.Name] = !flag.IsBool()
		}
	}
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag || flag == "" {
			continue
		}
		flag = strings.TrimPrefix(flag, "-")
		name, _, hasValue := strings.Cut(flag, "=")
		if name == "h" || name == "help" {
			return append(args[:i], "--help")
		}
		args[i] = "--" + flag
		if takesValue[name] && !hasValue && i+1 < len(args) {
			// Joined, the value may start with a dash too. kong's own option for
			// that would also let a last flag go without its value.
			args[i] += "=" + args[i+1]
			args = slices.Delete(args, i+1, i+2)
		}
	}
	return args
}

// goBool takes the values of Go's flag package, such as -naive=t, in place of kong's.
type goBool struct{}

func (goBool) IsBool() bool { return true }

func (goBool) Decode(ctx *kong.DecodeContext, target reflect.Value) (err error) {
	value := true
	if ctx.Scan.Peek().Type == kong.FlagValueToken {
		value, err = strconv.ParseBool(ctx.Scan.Pop().String())
	}
	target.SetBool(value)
	return err
}
