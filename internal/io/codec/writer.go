package codec

import (
	"io"
	"io/fs"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"

	"github.com/millrace/millrace/internal/sys/mem"
)

// gzipBlock is how much each worker compresses at a time.
const gzipBlock = 256 << 10

// NewWriter compresses into w, on up to workers cores. Close ends the stream and leaves w open.
// With one worker it holds a few MiB at most, so that many can be open at once.
func (f Format) NewWriter(w io.Writer, workers int) (io.WriteCloser, error) {
	switch f {
	case None:
		return nopCloser{w}, nil
	case Snappy, LZ4:
		return &blockWriter{w: w, format: f}, nil
	}
	var spares *mem.Spares[encoder]
	if workers <= 1 {
		spares = &encoders[f]
		if e := spares.Take(); e != nil {
			return &packer{e, spares}, e.restart(w)
		}
	}
	e, err := f.newEncoder(max(workers, 1))
	if err != nil {
		return nil, err
	}
	return &packer{e, spares}, e.restart(w)
}

// An encoder is a library's writer, which restart readies for a new file.
type encoder struct {
	io.WriteCloser
	restart func(io.Writer) error
}

// zstdWorkers bounds the memory of its writer, which takes about 6 MiB for each.
const zstdWorkers = 8

// encoders are those of earlier parts, by format. One costs more to make than a small part takes to compress.
var encoders [len(formats)]mem.Spares[encoder]

func (f Format) newEncoder(workers int) (*encoder, error) {
	switch f {
	case Gzip:
		// Always pgzip, because its bytes differ from those of a plain gzip writer but not with the number of workers.
		z := pgzip.NewWriter(nil)
		return &encoder{z, func(w io.Writer) error { z.Reset(w); return z.SetConcurrency(gzipBlock, workers) }}, nil
	case Zstd:
		// Sections are packed side by side. Their bytes are the same for any number of workers above one.
		z, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(min(workers, zstdWorkers)), zstd.WithConcurrentBlocks(true), zstd.WithWindowSize(1<<20),
			zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
		return &encoder{z, func(w io.Writer) error { z.Reset(w); return nil }}, err
	case Bzip2:
		z, err := bzip2writer.NewWriter(nil, nil)
		return &encoder{z, z.Reset}, err
	default:
		z := zlib.NewWriter(nil)
		return &encoder{z, func(w io.Writer) error { z.Reset(w); return nil }}, nil
	}
}

// A packer has an encoder until it is closed.
type packer struct {
	encoder *encoder
	spares  *mem.Spares[encoder] // where it goes then, if anywhere
}

func (p *packer) Write(data []byte) (int, error) {
	if p.encoder == nil {
		return 0, fs.ErrClosed
	}
	return p.encoder.Write(data)
}

func (p *packer) Close() error {
	if p.encoder == nil {
		return nil
	}
	err := p.encoder.Close()
	if err == nil && p.spares != nil {
		p.spares.Keep(p.encoder, keptCoders)
	}
	p.encoder = nil
	return err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }
