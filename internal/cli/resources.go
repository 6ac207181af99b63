package cli

import (
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/exec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/sys/mem"
	"github.com/millrace/millrace/internal/sys/parallel"
	"github.com/millrace/millrace/internal/taskenv"
)

// ResourceFlags are the options that Call.Resources reads.
var ResourceFlags = []Flag{
	{Name: "buffer-size", Short: "S", Arg: "SIZE", Help: "memory for data, like 64M, 2G or 25% (default: 512M, or a quarter of what is allowed if that is less)"},
	{Name: "temporary-directory", Short: "T", Arg: "DIR", Help: "where to spill (default: $TMPDIR)"},
	{Name: "parallel", Arg: "N", Help: "how many workers (default: one for each core)"},
}

// Resources are what a command may use.
type Resources = exec.Env

// Resources reads the ResourceFlags, and holds the garbage collector to the memory bound.
func (c *Call) Resources() (Resources, error) {
	memory, err := c.Size("buffer-size", 0)
	if err != nil {
		return Resources{}, err
	}
	if memory == 0 {
		memory = defaultMemory()
	}
	cores, err := c.Int("parallel", parallel.Cores(), 1, math.MaxInt)
	if err != nil {
		return Resources{}, err
	}
	dir := c.String("temporary-directory")
	if dir != "" {
		// Better now than after an hour's reading.
		if _, err := os.Stat(dir + "/."); err != nil {
			return Resources{}, spill.FolderError(dir, err)
		}
	}
	// Peak RSS is promised to stay under 1.25 x -S + 64 MiB. The rest of that is for code, and for the collector's lag.
	debug.SetMemoryLimit(memory + memory/8 + 28<<20)
	mem.Prepare(memory)
	return Resources{
		Memory: memory, Parallel: cores, Workers: min(cores, 4+int(memory/(32<<20))),
		Unpackers: min(cores, 2+int(memory/(96<<20)), 1+disk.SpareDescriptors()/8),
		Spill:     spill.Options{Dir: dir, Meter: c.Meter}, Meter: c.Meter,
	}, nil
}

func defaultMemory() int64 {
	// A hash table maps several times what it may use.
	memory := min(512<<20, mem.Allowed()/4, max(mem.AddressSpace()/8, 4<<20))
	if taskenv.InTask() {
		return min(memory, taskenv.ContainerMemory()/8) // it also holds a JVM, and perhaps a pipeline of tools
	}
	return memory
}

var sizePattern = lazyregexp.New(`^(\d+(?:\.\d+)?)(%|B|[KMGT]|)(?:I?B)?$`)

// Size returns an option's value in bytes, or fallback if it was not given. As in sort, a bare number is KiB.
func (c *Call) Size(name string, fallback int64) (int64, error) {
	if !c.IsSet(name) {
		return fallback, nil
	}
	match := sizePattern.FindStringSubmatch(strings.ToUpper(c.String(name)))
	if match == nil {
		return 0, c.BadValue(name, "want a size, like 64M, 2G or 25%%")
	}
	number, _ := strconv.ParseFloat(match[1], 64) // at worst infinite, which the limit below catches
	unit := map[string]float64{"B": 1, "": 1 << 10, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}[match[2]]
	if match[2] == "%" {
		unit = float64(mem.Allowed()) / 100
	}
	size := number * unit
	if size < 1 || size > 1<<50 {
		return 0, c.BadValue(name, "the size is out of range")
	}
	return int64(size), nil
}
