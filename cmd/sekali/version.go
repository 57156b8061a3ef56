package main

import "fmt"

// version is set when linking, with -ldflags "-X main.version=1.2.3".
var version = "dev"

type versionCommand struct{}

func (versionCommand) Run(p process) error {
	_, err := fmt.Fprintln(p.stdout, "sekali", version)
	return err
}
