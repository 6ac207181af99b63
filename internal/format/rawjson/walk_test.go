package rawjson

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCompactIsThatOfPackageJSON(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{" ", `"`, `\`, "NaN", "Infinity", "é", "some words"}
	for range 300 {
		items := map[string][]any{}
		for range rng.IntN(60) {
			var text strings.Builder
			for range rng.IntN(12) {
				text.WriteString(pieces[rng.IntN(len(pieces))])
			}
			items[text.String()] = []any{text.String(), 7, 8, 9}
		}
		spaced, _ := json.MarshalIndent(items, "", "\t \r")
		want, _ := json.Marshal(items)
		python := strings.NewReplacer("7", "NaN", "8", "-Infinity", "9", "Infinity").Replace(string(spaced))
		respelt := strings.NewReplacer("7", "null", "8", `"-Infinity"`, "9", `"Infinity"`).Replace(string(want))
		if got := AppendCompact(nil, spaced); !bytes.Equal(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
		if got := AppendCompact(nil, []byte(python)); string(got) != respelt {
			t.Fatalf("got %s, want %s", got, respelt)
		}
	}
}

func TestMemberIsTheLastOfTheItems(t *testing.T) {
	long := strings.Repeat("x,:}", 70)
	for _, object := range []string{
		`{}`, `{"a":1}`, `{"":2,"ba":[{"a":3}],"b":{"a":4}}`, `{ "a" : { "a" : [1, 2] } , "b" : "a" , "a" : "x:" }`, `{"b":"` + long + `","a":["` + long + `"]}`,
	} {
		for _, name := range []string{"a", "b", "", "ba", ":"} {
			var want []byte
			for key, value := range Items([]byte(object)) {
				if string(key) == name {
					want = value
				}
			}
			if got, sure := Member([]byte(object), []byte(name)); !sure || !bytes.Equal(got, want) {
				t.Errorf("%q in %s is %s, want %s", name, object, got, want)
			}
		}
	}
	if _, sure := Member([]byte(`{"\u0061":1}`), []byte("a")); sure {
		t.Error("it is sure of an object with an escape")
	}
}
