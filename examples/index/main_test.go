package main

import (
	"testing"

	"github.com/millrace/millrace/pkg/mr"
	"github.com/millrace/millrace/pkg/mr/mrtest"
)

func TestIndex(t *testing.T) {
	result, err := mrtest.Run(job, mrtest.Config{Input: map[string]string{"texts/b": "Oak, oak!", "texts/a": "elm oak"}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Parts[0], "elm\ta:1\noak\ta:1 b:2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := result.Counters[mr.Counter{Group: "index", Name: "words"}]; got != 2 {
		t.Errorf("counted %d words, want 2", got)
	}
}
