package cli

import (
	"os"
	"strconv"
)

// inTask reports whether the process is the child of a Hadoop task, or of one of streamjob's.
func inTask() bool { return os.Getenv("mapreduce_task_id") != "" }

// midFile reports whether the task reads a split that does not start its file.
func midFile() bool {
	start := os.Getenv("mapreduce_map_input_start")
	return start != "" && start != "0"
}

// containerMemory returns the bytes that YARN gives the task.
func containerMemory() int64 {
	property := "mapreduce_map_memory_mb"
	if os.Getenv("mapreduce_task_ismap") == "false" {
		property = "mapreduce_reduce_memory_mb"
	}
	if mib, err := strconv.ParseInt(os.Getenv(property), 10, 32); err == nil && mib > 0 {
		return mib << 20
	}
	return 1 << 30 // Hadoop's default, which it spells -1
}
