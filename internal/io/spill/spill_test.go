package spill

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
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

func readAll(f *File, extent Extent) ([]byte, error) { return drain(f.Reader(extent).Next) }

func drain(next func() ([]byte, error)) ([]byte, error) {
	var all []byte
	for {
		page, err := next()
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

func TestConsumeReleasesItsOwnExtentAlone(t *testing.T) {
	f := New(Options{Dir: t.TempDir()})
	t.Cleanup(f.Close)
	var extents [3]Extent
	var contents [3][]byte
	for i := range extents {
		var frames []byte
		for n := range 50 {
			page := bytes.Repeat([]byte{'a' + byte(i), byte(n)}, 50_001) // so that no extent ends where a step does
			frames, contents[i] = f.Frame(frames, page), append(contents[i], page...)
		}
		var err error
		if extents[i], err = f.Append(frames); err != nil {
			t.Fatal(err)
		}
	}

	if got, err := drain(f.Consume(extents[1])); err != nil || !bytes.Equal(got, contents[1]) {
		t.Errorf("consumed %d bytes of %d, error %v", len(got), len(contents[1]), err)
	}
	f.releasing.Lock() // waits for the last release
	defer f.releasing.Unlock()
	for _, i := range []int{0, 2} {
		if got, err := readAll(f, extents[i]); err != nil || !bytes.Equal(got, contents[i]) {
			t.Errorf("extent %d: read %d bytes of %d, error %v", i, len(got), len(contents[i]), err)
		}
	}
	if got, _ := readAll(f, extents[1]); runtime.GOOS == "linux" && len(got) > 0 {
		t.Errorf("%d bytes of the consumed extent are still there", len(got))
	}
}

func TestABarePageThatHasChangedIsAnError(t *testing.T) {
	f := New(Options{Dir: t.TempDir()})
	defer f.Close()
	if _, err := f.Append([]byte("onetwo")); err != nil {
		t.Fatal(err)
	}
	offsets, sums := []int64{0, 3, 3, 6}, []uint32{Sum([]byte("one")), Sum(nil), Sum([]byte("two"))}
	if got, err := f.ReadBare([]byte("+"), offsets[1:], sums[1:]); string(got) != "+two" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := f.file.WriteAt([]byte("T"), 3); err != nil {
		t.Fatal(err)
	}
	if _, err := f.ReadBare(nil, offsets, sums); !errors.Is(err, errDamaged) {
		t.Errorf("the error is %v", err)
	}
}
