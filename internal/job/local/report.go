package local

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/job/local/runner"
)

// reportVersion changes only if a field of the report goes or changes its meaning.
const reportVersion = 1

type jobReport struct {
	Version  int                         `json:"version"`
	State    runner.State                `json:"state,omitempty"`
	Error    string                      `json:"error,omitempty"`
	Seconds  float64                     `json:"seconds"`
	Counters map[string]map[string]int64 `json:"counters"`
	Tasks    []taskReport                `json:"tasks"`
}

type taskReport struct {
	ID         string       `json:"id"`
	State      runner.State `json:"state,omitempty"`
	Split      *splitReport `json:"split,omitempty"`
	Attempts   int          `json:"attempts"`
	Seconds    float64      `json:"seconds"`
	RecordsIn  int64        `json:"records_in"`
	BytesIn    int64        `json:"bytes_in"`
	RecordsOut int64        `json:"records_out"`
	BytesOut   int64        `json:"bytes_out"`
	Status     string       `json:"status,omitempty"`
}

type splitReport struct {
	File   string `json:"file"`
	Start  int64  `json:"start"`
	Length int64  `json:"length"`
}

// WriteReport describes a job that has ended, with a failure or with none, if there is a path for that.
func WriteReport(path string, result *runner.Result, reduces bool, elapsed time.Duration, failure error) error {
	if path == "" {
		return nil
	}
	r := jobReport{
		Version: reportVersion, Seconds: seconds(elapsed),
		Counters: map[string]map[string]int64{}, Tasks: make([]taskReport, len(result.Tasks)),
	}
	if failure != nil {
		r.State, r.Error = runner.Failed, failure.Error()
	}
	for _, c := range result.Counters.List(reduces) {
		group := strings.TrimSuffix(c.Group, " ") // some of Hadoop's own end in a space
		if r.Counters[group] == nil {
			r.Counters[group] = map[string]int64{}
		}
		r.Counters[group][c.Name] += c.Value
	}
	for i, t := range result.Tasks {
		r.Tasks[i] = taskReport{
			ID: t.ID(), Attempts: t.Attempts, Seconds: seconds(t.Elapsed), Status: t.Status,
			RecordsIn: t.In.Records, BytesIn: t.In.Bytes, RecordsOut: t.Out.Records, BytesOut: t.Out.Bytes,
		}
		if t.State != runner.Succeeded { // scripts may compare the report of a plain success whole
			r.Tasks[i].State = t.State
		}
		if t.Split != nil {
			r.Tasks[i].Split = &splitReport{t.Split.Path, t.Split.Start, t.Split.Length}
		}
	}
	return output.Write(output.Options{Path: path}, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	})
}

func seconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }
