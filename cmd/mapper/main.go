// Mapper turns text, tables, logs and JSON into lines of keys and values.
package main

import (
	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/mapop"
	"github.com/millrace/millrace/internal/output"
)

func main() { cli.Main(command) }

func run(call *cli.Call) error {
	opts, err := parseOptions(call)
	if err != nil {
		return err
	}
	job, err := mapop.Open(opts.kind, call.Operands, opts.Input, opts.Workers)
	if err != nil {
		return err
	}
	return output.Write(opts.Output, job.Print)
}
