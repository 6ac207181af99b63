// Package outdir writes a job's output folder, complete or not at all.
//
// Everything is written in a hidden folder on the same file system:
//
//	.millrace-XXXX/new    the output so far
//	.millrace-XXXX/old    for a moment, what it replaces
//
// Commit adds _SUCCESS, syncs the files and renames new into place. The hidden folder lies beside the output,
// unless that is an empty folder already. Such a folder may be a mount point or someone's working folder, so
// it is kept: the hidden folder lies in it, and the files move up one by one, _SUCCESS last.
package outdir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/sys/undo"
)

const (
	// Marker is the empty file that says that the output is whole.
	Marker        = "_SUCCESS"
	defaultPrefix = "part-"
)

// Options describe an output folder.
type Options struct {
	Path     string
	Force    bool   // replace the folder if it holds a job's output
	Prefix   string // of the parts' names; "" is "part-"
	Format   codec.Format
	NoMarker bool // leave _SUCCESS out
	Meter    *report.Meter

	// Replaceable, if set, names more entries that Force may replace, in a folder that has the Marker.
	Replaceable func(name string) bool
}

// A Dir is an output folder in the making. Its parts may be written concurrently.
type Dir struct {
	opts    Options
	path    string // with links followed
	hidden  string
	inside  bool     // hidden lies in path
	parents []string // made for path, outermost first
	forget  func()

	making  sync.Mutex
	folders map[xxh3.Uint128]bool // those that CreateFile has made, by a hash of their names, which may be long
}

// Stage checks that the folder may be written, and prepares for it. The caller must call Discard in the end.
func Stage(opts Options) (*Dir, error) {
	opts.Prefix = cmp.Or(opts.Prefix, defaultPrefix)
	d := &Dir{opts: opts, folders: map[xxh3.Uint128]bool{}}
	d.forget = undo.OnAbort(d.remove)
	if err := undo.Atomically(d.prepare); err != nil {
		d.Discard()
		return nil, d.describe(err)
	}
	return d, nil
}

func (d *Dir) prepare() (err error) {
	path := cmp.Or(strings.TrimRight(d.opts.Path, "/"), "/")
	if err := d.makeParents(filepath.Dir(path)); err != nil {
		return err
	}
	d.path, err = disk.FollowLinks(path)
	if err != nil {
		return err
	}
	state, err := d.inspect()
	if err == nil && state == replaceable {
		err = disk.CheckReplace(d.path)
	}
	if err != nil {
		return err
	}
	d.inside = state == empty
	home := filepath.Dir(d.path)
	if d.inside {
		home = d.path
	}
	home, err = filepath.Abs(home)
	if err != nil {
		return err
	}
	d.hidden = filepath.Join(home, disk.HiddenName())
	if err := os.Mkdir(d.hidden, 0o700); err != nil {
		return err
	}
	if err := os.Mkdir(d.Staging(), 0o777); err != nil || state != replaceable {
		return err
	}
	return d.inherit()
}

// inherit gives the new folder the permissions of the old. Done before the parts are made, it also
// gives them the group and the default ACL that they would have had in the old folder.
func (d *Dir) inherit() error {
	folder, err := disk.Open(d.Staging())
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Inherit(d.path)
}

func (d *Dir) makeParents(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.makeParents(filepath.Dir(dir)); err != nil {
		return err
	}
	err := os.Mkdir(dir, 0o777)
	if err == nil {
		d.parents = append(d.parents, dir)
	} else if errors.Is(err, fs.ErrExist) {
		return nil // another job was quicker
	}
	return err
}

// Staging returns the absolute path of the folder whose content, when Commit is called, becomes the output.
func (d *Dir) Staging() string { return filepath.Join(d.hidden, "new") }

// Discard removes what has not been committed.
func (d *Dir) Discard() {
	d.remove()
	d.forget()
}

func (d *Dir) remove() {
	if d.hidden != "" {
		_ = disk.RemoveAll(d.hidden) // the outcome is settled, and what stays is hidden
	}
	for _, dir := range slices.Backward(d.parents) {
		_ = os.Remove(dir) // fails, as it should, once the folder holds anything
	}
}

func (d *Dir) describe(err error) error {
	if err == nil || errors.Is(err, ErrExists) {
		return err
	}
	return fmt.Errorf("cannot write %s: %w", d.opts.Path, disk.Cause(err))
}
