package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A server is one Python that answers all the sweep's queries, since its start takes longer than most of them.
type server struct {
	python   *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

func startServer(b *bench) (*server, error) {
	e := &server{python: exec.Command("bash", "-c", "exec python3 peer.py serve")}
	e.python.Dir, e.python.Env, e.python.Stderr = b.scratch, b.env, os.Stderr
	requests, err := e.python.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := e.python.StdoutPipe()
	if err != nil {
		return nil, err
	}
	e.requests, e.replies = requests, json.NewDecoder(replies)
	return e, e.python.Start()
}

func (e *server) stop() { _, _ = e.requests.Close(), e.python.Wait() } // all its answers are in

func (e *server) rival(p *peer, folder, code string) rival {
	return rival{p.name, func() (time.Duration, error) {
		var reply struct {
			Seconds float64
			Error   string
		}
		err := json.NewEncoder(e.requests).Encode([]string{strings.ToLower(p.name), folder, code})
		if err = errors.Join(err, e.replies.Decode(&reply)); err == nil && reply.Error != "" {
			err = fmt.Errorf("%s: %.500s", p.name, reply.Error)
		}
		return time.Duration(reply.Seconds * float64(time.Second)), err
	}}
}

// rivals returns the engines that a peer of features.txt is for, DuckDB first.
func (e *server) rivals(folder string, t table, text string) []rival {
	u := sweepTables["users.csv"]
	duck := func(statement string) rival {
		views := "DROP VIEW IF EXISTS t"
		if t.duck != "" { // a view of a file with given types reads nothing
			views = fmt.Sprintf("CREATE OR REPLACE VIEW t AS FROM %s; CREATE OR REPLACE VIEW u AS FROM %s", t.duck, u.duck)
		}
		return e.rival(duckDB, folder, views+"\n"+statement)
	}
	python := func(code string) rival {
		if !strings.Contains(code, ".sink_") {
			code += ".sink_csv('out', include_header=False)"
		}
		return e.rival(polars, folder, fmt.Sprintf("t = %s; u = %s; %s", t.polars, u.polars, code))
	}
	if statement, ok := strings.CutPrefix(text, "duckdb> "); ok {
		return []rival{duck(statement)}
	}
	if code, ok := strings.CutPrefix(text, "polars> "); ok {
		return []rival{python(code)}
	}
	const click = "WITH t AS (SELECT * FROM %s), u AS (SELECT * FROM %s) %s INTO OUTFILE 'out' TRUNCATE FORMAT CSV SETTINGS format_csv_null_representation = '', join_use_nulls = 1"
	return []rival{
		duck("COPY (" + text + ") TO 'out' (FORMAT csv, HEADER false, USE_TMP_FILE false)"),
		python(fmt.Sprintf("pl.SQLContext(t=t, u=u).execute(%q)", text)),
		e.rival(clickHouse, folder, fmt.Sprintf(click, t.click, u.click, text)),
	}
}
