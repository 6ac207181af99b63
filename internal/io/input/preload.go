package input

import (
	"bufio"
	"bytes"
	"io"
	"sync"

	"github.com/millrace/millrace/internal/io/disk"
)

// Files are opened one at a time, which leaves all cores but one idle over thousands of small parts. So helpers go ahead
// of the reading, and each takes a bundle of small files into memory, unpacked. That only saves time. A file that fails,
// or unpacks to more than there is room for, is left as it was, and is read in its turn like any other.
const (
	fewestPreloaded = 8 // files that must be waiting for it to be worth while
	bundleFiles     = 128
	bundleStored    = 384 << 10
	bundleUnpacked  = 3 << 20
)

// A bundle is some files that follow each other.
type bundle struct {
	files  []operand // a part of Source.waiting, which is the helper's until loaded is done
	text   bytes.Buffer
	loaded sync.WaitGroup
}

// A preloader keeps its helpers ahead of a source.
type preloader struct {
	bundles []*bundle
	covered int     // how many of the waiting files are in bundles
	left    int     // how many of them are in the first, once that is loaded
	spare   *bundle // its text is in use until the last of its files is closed
}

// ready is called before the first of waiting is opened, and returns when that may be done. Unless goOn, no more helpers go out.
func (p *preloader) ready(waiting []operand, opts *Options, goOn bool) {
	if p.left == 0 {
		if goOn {
			p.start(waiting, opts)
		}
		if len(p.bundles) == 0 {
			return
		}
		p.spare, p.bundles = p.bundles[0], p.bundles[1:]
		p.spare.loaded.Wait()
		p.left = len(p.spare.files)
	}
	p.left--
	p.covered--
}

// start sends out helpers, up to the next file that is not small.
func (p *preloader) start(waiting []operand, opts *Options) {
	for opts.Unpackers > 1 && len(p.bundles) <= opts.Unpackers && (p.covered > 0 || len(waiting) >= fewestPreloaded) {
		files := smallFiles(waiting[p.covered:])
		if len(files) == 0 {
			return
		}
		b := p.spare
		if b == nil {
			b = new(bundle)
		}
		b.files = files
		verbatim, containers := opts.Verbatim, opts.Containers
		p.spare, p.bundles, p.covered = nil, append(p.bundles, b), p.covered+len(files)
		b.loaded.Go(func() { b.load(verbatim, containers) })
	}
}

// smallFiles returns as many of the first files as make a bundle.
func smallFiles(files []operand) []operand {
	var stored int64
	for i, f := range files {
		stored += f.size
		if i == bundleFiles || stored > bundleStored || f.size < 0 || f.name == Stdin || f.member != nil {
			return files[:i]
		}
	}
	return files
}

func (b *bundle) load(verbatim bool, containers ContainerFormat) {
	b.text.Reset()
	ends := make([]int, 0, len(b.files))
	stored := bufio.NewReader(nil)
	for i := range b.files {
		f := file{operand: b.files[i], opts: &Options{Containers: containers}, text: stored}
		if !b.take(&f, verbatim) {
			break
		}
		b.files[i].packed, ends = f.packed, append(ends, b.text.Len())
	}
	start := 0
	for i, end := range ends {
		b.files[i].preloaded, start = b.text.Bytes()[start:end], end
	}
}

// take adds the content of a file to the text, and reports whether that is all of it.
func (b *bundle) take(f *file, verbatim bool) bool {
	handle, err := disk.Open(f.name)
	if err != nil {
		return false
	}
	f.handle = handle
	defer f.close()
	f.text.Reset(handle)
	if !verbatim && f.unpack() != nil {
		return false
	}
	if f.opts.Containers != nil {
		if is, err := f.opts.Containers.Starts(f.text); is || err != nil { // only some parts of it may be needed
			return false
		}
	}
	_, err = b.text.ReadFrom(io.LimitReader(f.text, int64(bundleUnpacked-b.text.Len())))
	return err == nil && b.text.Len() < bundleUnpacked
}
