// Package workdir gives each task a private folder to run in, which holds links
// to the job's shipped files and to the entries of the launch folder.
package workdir

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/sys/undo"
)

// A Shipment is a file, folder or archive that tasks find in their folder.
type Shipment struct {
	Path   string
	Name   string // in the task's folder
	Unpack bool
}

// A Pool lends out task folders. It is safe for concurrent use.
type Pool struct {
	root    string
	shipped string            // the folder of the shipments, or ""
	links   map[string]string // name to target

	mu   sync.Mutex
	idle []string
}

// NewPool copies the shipments under root, where it also makes its folders.
// Tasks see the entries of launch too, unless that is "".
func NewPool(root string, shipments []Shipment, launch string) (*Pool, error) {
	p := &Pool{root: root, links: map[string]string{}}
	if launch != "" {
		entries, err := os.ReadDir(launch)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			p.links[entry.Name()] = filepath.Join(launch, entry.Name())
		}
	}
	if len(shipments) == 0 {
		return p, nil
	}
	shipped := filepath.Join(root, "shipped")
	for _, s := range shipments {
		if err := s.deliver(filepath.Join(shipped, s.Name)); err != nil {
			return nil, fmt.Errorf("shipping %s: %w", s.Path, err)
		}
		delete(p.links, s.Name)
	}
	// Python and Node follow the link to a script, and look for its modules beside the copy.
	if err := undo.Atomically(func() error { return p.linkIn(shipped) }); err != nil {
		return nil, err
	}
	p.shipped = shipped
	for _, s := range shipments {
		p.links[s.Name] = filepath.Join(shipped, s.Name)
	}
	return p, nil
}

// linkIn fills a folder with the links. Those that lie beside the shipments only get one more name where the file
// system allows it, which costs a fraction of a new link.
func (p *Pool) linkIn(dir string) error {
	for name, target := range p.links {
		path, known := filepath.Join(dir, name), filepath.Join(p.shipped, name)
		if p.shipped != "" && known != target && unix.Linkat(unix.AT_FDCWD, known, unix.AT_FDCWD, path, 0) == nil {
			continue
		}
		if err := os.Symlink(target, path); err != nil {
			return err
		}
	}
	return nil
}

// Take returns a folder that holds the links and nothing else.
func (p *Pool) Take() (dir string, err error) {
	if dir = p.takeIdle(); dir != "" {
		return dir, nil
	}
	return p.create()
}

// Stock makes n more folders before they are needed. It leaves a failure for Take to meet.
func (p *Pool) Stock(n int) {
	for range n {
		if dir, err := p.create(); err == nil {
			p.Return(dir)
		}
	}
}

func (p *Pool) create() (dir string, err error) {
	err = undo.Atomically(func() (err error) { // a new entry would foil an abort's removal of the root
		if dir, err = os.MkdirTemp(p.root, "task-"); err != nil {
			return err
		}
		if err := p.linkIn(dir); err != nil {
			return err
		}
		return os.Chtimes(dir, untouched, untouched)
	})
	return dir, err
}

func (p *Pool) takeIdle() (dir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		dir, p.idle = p.idle[last], p.idle[:last]
	}
	return dir
}

// untouched is the time of a task folder until an entry is made, removed or renamed in it.
var untouched = time.Unix(1e9, 0)

// Return takes a folder back. One that its task left as it was is lent again,
// since a launch folder may have thousands of entries to link.
func (p *Pool) Return(dir string) {
	if info, err := os.Stat(dir); err != nil || !info.ModTime().Equal(untouched) {
		_ = disk.RemoveAll(dir) // what stays goes with the root
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, dir)
}
