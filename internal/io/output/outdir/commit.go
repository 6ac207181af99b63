package outdir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/sys/undo"
)

// syncsAtOnce lets the file system serve many syncs with one flush, and still suits a low ulimit -n.
const syncsAtOnce = 8

// Commit makes the staged files the output. If it fails, the output's path holds what it did before.
func (d *Dir) Commit() error {
	if err := d.seal(); err != nil {
		return d.describe(err)
	}
	return d.describe(undo.Atomically(func() error {
		var done journal
		err := d.publish(&done)
		if err != nil && done.rollBack() != nil {
			err = fmt.Errorf("%v; what is missing from it is in %s", disk.Cause(err), d.hidden) //nolint:errorlint // describe would keep only the cause
			d.hidden = ""
		}
		return err
	}))
}

// seal adds the marker, which is hidden as yet, and puts all that is staged on the device.
func (d *Dir) seal() error {
	if !d.opts.NoMarker {
		file, err := d.create(Marker, os.O_TRUNC)
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
	}
	var syncs errgroup.Group
	syncs.SetLimit(syncsAtOnce)
	err := filepath.WalkDir(d.Staging(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			syncs.Go(func() error { return disk.SyncDir(path) })
		case entry.Type().IsRegular():
			syncs.Go(func() error { return syncFile(path) })
		}
		return err
	})
	return cmp.Or(syncs.Wait(), err)
}

func syncFile(path string) error {
	file, err := disk.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}

// publish looks at the path again, because much time has passed since Stage.
func (d *Dir) publish(done *journal) error {
	state, err := d.inspect()
	switch {
	case err != nil:
		return err
	case state == empty:
		return d.moveFiles(done)
	case d.inside:
		return errors.New("something else has changed the folder meanwhile")
	case state == absent:
		err = done.rename(d.Staging(), d.path)
	default:
		err = d.replace(done)
	}
	if err != nil {
		return err
	}
	return disk.SyncDir(filepath.Dir(d.path))
}

func (d *Dir) moveFiles(done *journal) error {
	entries, err := os.ReadDir(d.Staging())
	if err != nil {
		return err
	}
	staging := d.Staging()
	move := func(name string) error { return done.move(name, staging, d.path) }
	for _, entry := range entries {
		if entry.Name() == Marker && !d.opts.NoMarker {
			continue
		}
		if err := move(entry.Name()); err != nil {
			return err
		}
	}
	if err := disk.SyncDir(d.path); err != nil || d.opts.NoMarker {
		return err
	}
	return cmp.Or(move(Marker), disk.SyncDir(d.path))
}

// replace swaps the folders in one step where the file system can, so that the path is never absent.
func (d *Dir) replace(done *journal) error {
	swap := func() error { return disk.Exchange(d.Staging(), d.path) }
	err := swap()
	if err == nil {
		*done = append(*done, swap)
	}
	if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	if err := done.rename(d.path, filepath.Join(d.hidden, "old")); err != nil {
		return err
	}
	return done.rename(d.Staging(), d.path)
}

// A journal holds the reverse of each step of a commit so far.
type journal []func() error

func (j *journal) rename(from, to string) error {
	err := disk.Rename(from, to)
	if err == nil {
		*j = append(*j, func() error { return disk.Rename(to, from) })
	}
	return err
}

// move renames an entry of one folder into another. There may be very many, so their paths are not kept.
func (j *journal) move(name, from, to string) error {
	err := disk.Rename(filepath.Join(from, name), filepath.Join(to, name))
	if err == nil {
		*j = append(*j, func() error { return disk.Rename(filepath.Join(to, name), filepath.Join(from, name)) })
	}
	return err
}

func (j *journal) rollBack() error {
	for _, reverse := range slices.Backward(*j) {
		if err := reverse(); err != nil {
			return err
		}
	}
	return nil
}
