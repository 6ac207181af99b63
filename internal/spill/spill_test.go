package spill

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

var pages = [][]byte{[]byte("x"), bytes.Repeat([]byte("packs well "), 40), []byte("last")}

func filled(t *testing.T, codec Codec) (*File, Extent) {
	t.Helper()
	f := New(Options{Dir: t.TempDir(), Codec: codec})
	t.Cleanup(f.Close)
	var frames []byte
	for _, page := range pages {
		frames = f.Frame(frames, page)
	}
	extent, err := f.Append(frames)
	if err != nil {
		t.Fatal(err)
	}
	return f, extent
}

func readAll(f *File, extent Extent) ([]byte, error) {
	var all []byte
	for r := f.Reader(extent); ; {
		page, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if all = append(all, page...); err != nil {
			return all, err
		}
	}
}

func TestPagesComeBackFromAFileWithNoName(t *testing.T) {
	for name, codec := range Codecs {
		f, extent := filled(t, codec)
		if got, err := readAll(f, extent); err != nil || !bytes.Equal(got, bytes.Join(pages, nil)) {
			t.Errorf("%s: read %q, error %v", name, got, err)
		}
		if names, _ := os.ReadDir(f.opts.Dir); len(names) > 0 {
			t.Errorf("%s: the folder holds %v", name, names)
		}
	}
}

func TestAnyCutOrChangeIsAnError(t *testing.T) {
	for name, codec := range Codecs {
		f, extent := filled(t, codec)
		whole := make([]byte, extent.Size)
		if err := f.readAt(whole, 0); err != nil {
			t.Fatal(err)
		}
		for at := range whole {
			changed := bytes.Clone(whole)
			changed[at] ^= 0x10
			for _, content := range [][]byte{changed, whole[:at]} {
				if _, err := f.file.WriteAt(content, 0); errors.Join(err, f.file.OS().Truncate(int64(len(content)))) != nil {
					t.Fatal(err)
				}
				if _, err := readAll(f, extent); !errors.Is(err, errDamaged) || !strings.Contains(err.Error(), f.opts.Dir) {
					t.Fatalf("%s, damaged at %d: error %v", name, at, err)
				}
			}
		}
	}
}
