package disk

import (
	"io"
	"io/fs"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// pipeSize is the most that Linux grants without privilege.
const pipeSize = 1 << 20

// Unnamed opens a new file in dir that has no name until Link gives it one. Not every file system can.
func Unnamed(dir string, mode fs.FileMode) (*File, error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return nil, err
	}
	return OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, mode)
}

// Link gives a file from Unnamed its name.
func (f *File) Link(path string) error {
	self := "/proc/self/fd/" + strconv.Itoa(int(f.f.Fd()))
	return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

// GrowPipe enlarges the file's buffer if it is a pipe, so that both ends move whole blocks.
func (f *File) GrowPipe() {
	f.advise(func(fd int) error {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, pipeSize)
		return err
	})
}

// Paced grows the file if it is a pipe, and returns a reader that lets small writes to it gather: see pacer.
func (f *File) Paced() io.Reader {
	if !f.growsFully() {
		return f
	}
	return &pacer{pipe: f, now: time.Now, wait: func(most time.Duration) { f.awaitHangUp(most) }}
}

// PacedWriter grows the file if it is a pipe, and returns a writer that pauses when that is full: see pacedWriter.
func (f *File) PacedWriter() io.Writer {
	if !f.growsFully() {
		return f
	}
	return &pacedWriter{pipe: f}
}

func (f *File) growsFully() bool {
	size := 0
	f.GrowPipe()
	f.advise(func(fd int) (err error) {
		size, err = unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0)
		return err
	})
	return size >= pipeSize
}

// awaitHangUp reports whether the pipe has lost its other end before the time is over. Neither data nor room wakes it.
func (f *File) awaitHangUp(most time.Duration) (hungUp bool) {
	f.advise(func(fd int) error {
		n, err := unix.Ppoll([]unix.PollFd{{Fd: int32(fd)}}, new(unix.NsecToTimespec(most.Nanoseconds())), nil)
		hungUp = n > 0
		return err
	})
	return hungUp
}

// awaitRoom waits until a large pipe has room for size bytes, and returns how much it has. The pauses double, so a reader
// takes no more than that again meanwhile. It gives up on one that is so slow that its wakings do not matter.
func (f *File) awaitRoom(size int) (room int) {
	for pause := 100 * time.Microsecond; ; pause *= 2 {
		held := 0
		f.advise(func(fd int) (err error) {
			held, err = unix.IoctlGetInt(fd, unix.TIOCINQ)
			return err
		})
		if room = pipeSize - held; room >= size || pause > 20*time.Millisecond || f.awaitHangUp(pause) {
			return room
		}
	}
}

// sendRange is CopyRange with no copying: the pipe is given the file's own pages. It returns how much it has sent.
func (f *File) sendRange(pipe *File, offset, size int64) (sent int64) {
	// Either may be closed meanwhile, and advise keeps its number from going to another file.
	f.advise(func(from int) error {
		pipe.advise(func(to int) error {
			for sent < size {
				room := max(pipe.awaitRoom(writeStep), writeStep)
				n, err := unix.Splice(from, new(offset+sent), to, nil, int(min(size-sent, int64(room))), 0)
				if err != nil || n == 0 {
					return err
				}
				sent += int64(n) //nolint:unconvert // it is an int on some machines
			}
			return nil
		})
		return nil
	})
	return sent
}

// peekPipe waits for a pipe to hold something, and copies that by way of a second pipe.
func (f *File) peekPipe(head []byte) (n int) {
	from, to, err := os.Pipe()
	if err != nil {
		return 0
	}
	defer from.Close()
	defer to.Close()
	if copied, err := unix.Tee(int(f.f.Fd()), int(to.Fd()), len(head), 0); err == nil && copied > 0 {
		n, _ = from.Read(head) // then nothing is known
	}
	return n
}

// StartWriteback starts sending what was written to the device, which leaves Sync little to wait for.
func (f *File) StartWriteback() {
	f.advise(func(fd int) error { return unix.SyncFileRange(fd, 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
}

// Discard gives the space of a range back to the file system.
func (f *File) Discard(offset, size int64) {
	f.advise(func(fd int) error {
		return unix.Fallocate(fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size)
	})
}

// advise makes a call that only saves time or space, and whose failure is therefore no error.
func (f *File) advise(call func(fd int) error) {
	if conn, err := f.f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _ = call(int(fd)) })
	}
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

// pinned says why a name cannot be renamed over, whoever asks, or is "" if nothing is known against it.
func pinned(path string) string {
	var info unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, 0, 0, &info); err != nil {
		return ""
	}
	switch {
	case info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return "it is a mount point"
	case info.Attributes&(unix.STATX_ATTR_APPEND|unix.STATX_ATTR_IMMUTABLE) != 0:
		return "it is marked append-only or immutable"
	}
	return ""
}
