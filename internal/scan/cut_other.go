//go:build !amd64

package scan

func cut(buf []uint32, data []byte, sep, end byte) ([]uint32, Summary) {
	return cutInTwoPasses(buf, data, sep, end)
}
