package hadoop

import (
	"io"
	"os"
	"strings"
	"testing"
)

// buckets stands in for `hadoop fs`. Each folder that it is asked for holds 3,000 files, alike but for their addresses.
var buckets = fileSystem{"bash", "-c", `
	[ "$1" = -stat ] && exec seq -f '1767225600000 part-%g' 3000
	for folder in "${@:3}"; do seq -f "-rw-r--r--   1 a b 7 2026-01-01 00:00 $folder/part-%g" 3000; done`, "fs"}

func TestAnInputIsItsWholeAddressAndEachFileHasASmallStamp(t *testing.T) {
	folders := []string{"s3a://eu/logs", "s3a://us/logs"}
	lists, err := buckets.list(folders, true)
	if err != nil {
		t.Fatal(err)
	}
	stamps := map[string]bool{}
	for i, files := range lists {
		for _, file := range files {
			if !strings.HasPrefix(file.Path, folders[i]+"/") || len(file.Stamp) > 200 {
				t.Fatalf("%s holds %s, with a stamp of %d bytes", folders[i], file.Path, len(file.Stamp))
			}
			stamps[file.Stamp] = true
		}
	}
	if len(stamps) != 6000 {
		t.Errorf("6000 files have %d different stamps", len(stamps))
	}
}

func TestTheFirstFilesOfAllTablesAreReadInOneCall(t *testing.T) {
	t.Chdir(t.TempDir())
	c := &Cluster{small: new(smallFiles), files: fileSystem{"bash", "-c", `echo "$*" >>calls; [ "$1" = -cat ] && exec printf %s "${@:2}"
		for file in "${@:3}"; do echo "-rw-r--r--   1 a b ${#file} 2026-01-01 00:00 $file"; done`, "fs"}}
	lists, err := c.List([]string{"orders", "nation.csv"})
	for _, list := range lists {
		r, openErr := c.Open(list[0], 2)
		if openErr != nil {
			t.Fatal(openErr)
		}
		if got, _ := io.ReadAll(r); string(got) != list[0].Path[2:] {
			t.Errorf("%s goes on with %q", list[0].Path, got)
		}
	}
	if calls, _ := os.ReadFile("calls"); err != nil || string(calls) != "-ls -R orders nation.csv\n-cat orders nation.csv\n" {
		t.Errorf("%v, after:\n%s", err, calls)
	}
}
