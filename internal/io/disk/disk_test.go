package disk

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestBlocksOfAnySizeLieWhereTheyWereWritten(t *testing.T) {
	for _, flag := range []int{0, os.O_APPEND} {
		path, want := filepath.Join(t.TempDir(), "f"), []byte("before\n")
		if err := os.WriteFile(path, want, 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := OpenFile(path, os.O_RDWR|flag, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer f.WrittenAlone().Close()
		if flag == 0 {
			want = nil
		}
		random := rand.NewChaCha8([32]byte{})
		for _, size := range []int{300_001, 1, 40_000, 0, 500_000} {
			block := make([]byte, size)
			_, _ = random.Read(block) // it never fails
			if n, err := f.Write(block); n != size || err != nil {
				t.Fatalf("wrote %d of %d: %v", n, size, err)
			}
			want = append(want, block...)
		}
		if flag == 0 {
			if _, err := f.WriteAt(want[:250_000], 400_000); err != nil {
				t.Fatal(err)
			}
			copy(want[400_000:], want[:250_000])
		}
		got := make([]byte, len(want))
		if n, err := f.ReadAt(got, 5); !errors.Is(err, io.EOF) || !bytes.Equal(got[:n], want[5:]) {
			t.Errorf("with the flag %#x, %d bytes of %d came back, or others: %v", flag, n, len(want)-5, err)
		}
	}
}
