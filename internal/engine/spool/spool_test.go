package spool

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/millrace/millrace/internal/io/spill"
)

func TestBucketsComeBackWhole(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, memory := 1+random.IntN(1<<random.IntN(10)), int64(1)<<(8+random.IntN(16))
		s := New(n, memory, spill.Options{Dir: t.TempDir(), Codec: spill.Codec(seed % 2)})
		want := make([][]byte, n)
		for i := range 200 {
			bucket, data := random.IntN(n), bytes.Repeat([]byte{byte(i), byte(i * i), 0}, random.IntN(1<<random.IntN(16)))
			want[bucket] = append(want[bucket], data...)
			if err := s.Append(bucket, data); err != nil {
				t.Fatal(err)
			}
		}
		if held := len(bytes.Join(s.slabs, nil)); int64(held) > memory {
			t.Errorf("seed %d: holds %d bytes under a limit of %d", seed, held, memory)
		}
		for _, bucket := range random.Perm(n) {
			if got, err := io.ReadAll(s.Reader(bucket)); err != nil || !bytes.Equal(got, want[bucket]) {
				t.Fatalf("seed %d: bucket %d has %d bytes, want %d; %v", seed, bucket, len(got), len(want[bucket]), err)
			}
		}
		s.Close()
	}
}

func BenchmarkAppend(b *testing.B) {
	const buckets, size = 256, 32 << 20
	piece := make([]byte, 1<<10)
	b.SetBytes(size)
	for b.Loop() {
		s := New(buckets, 8<<20, spill.Options{Dir: b.TempDir()})
		for i := range size / len(piece) {
			if err := s.Append(i%buckets, piece); err != nil {
				b.Fatal(err)
			}
		}
		s.Close()
	}
}
