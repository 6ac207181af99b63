package mr_test

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/millrace/millrace/pkg/mr"
)

func splitWords(t *mr.Task, line string) error {
	for word := range strings.FieldsSeq(line) {
		t.Emit(word, "1")
	}
	return nil
}

func addUp(t *mr.Task, g *mr.Group) error {
	total := 0
	for value := range g.Values() {
		n, err := strconv.Atoi(value)
		if err != nil {
			return err
		}
		total += n
	}
	t.Emit(g.Key(), strconv.Itoa(total))
	return nil
}

// This is all of a word count's main. It runs as: job map *.txt | shuffle | job reduce
func ExampleMain() {
	mr.Main(mr.Job{Map: splitWords, Combine: addUp, Reduce: addUp})
}

func ExampleJob_Run() {
	job := mr.Job{Reduce: addUp}
	_, err := job.Run(mr.Reduce, strings.NewReader("cat\t1\nthe\t2\nthe\t1\n"), os.Stdout, mr.Env{})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// cat	1
	// the	3
}

// Each mapper passes on only its longest line.
func ExampleJob_finish() {
	longest := ""
	job := mr.Job{
		Map: func(_ *mr.Task, line string) error {
			if len(line) > len(longest) {
				longest = line
			}
			return nil
		},
		Finish: func(t *mr.Task, step mr.Step) error {
			if step == mr.Map {
				t.Emit("longest", longest)
				longest = ""
			}
			return nil
		},
	}
	if _, err := job.Run(mr.Map, strings.NewReader("one\nthree\ntwo\n"), os.Stdout, mr.Env{}); err != nil {
		log.Fatal(err)
	}
	// Output: longest	three
}

func ExampleTask_Add() {
	job := mr.Job{Map: func(t *mr.Task, line string) error {
		t.Add(t.Input(), int64(len(line)))
		return nil
	}}
	_, err := job.Run(mr.Map, strings.NewReader("one\nthree\n"), os.Stdout, mr.Env{Input: "a.txt"})
	if err != nil {
		log.Fatal(err)
	}
	// Output: a.txt	8
}

func ExampleTask_Count() {
	job := mr.Job{Map: func(t *mr.Task, line string) error {
		if strings.Contains(line, t.Property("grep.text")) {
			t.EmitLine(line)
		} else {
			t.Count("grep", "dropped", 1)
		}
		return nil
	}}
	env := mr.Env{Properties: map[string]string{"grep.text": "ee"}}
	counters, err := job.Run(mr.Map, strings.NewReader("one\ntwo\nthree\n"), os.Stdout, env)
	fmt.Println(counters, err)
	// Output:
	// three
	// map[{grep dropped}:2] <nil>
}

// The lines are sorted by user and then by time, so a user's first row is the page that they came in by.
func ExampleGroup_Rows() {
	job := mr.Job{Reduce: func(t *mr.Task, g *mr.Group) error {
		for row := range g.Rows() {
			t.Emit(g.Key(), row[1])
			break
		}
		return nil
	}}
	visits := "u1\t09:00\t/news\nu1\t09:05\t/shop\nu2\t08:30\t/help\n"
	if _, err := job.Run(mr.Reduce, strings.NewReader(visits), os.Stdout, mr.Env{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// u1	/news
	// u2	/help
}
