package parquet

// Picking values by their indices is most of what is left to do once a page is unpacked. A cursor has checked those
// indices, all at once, so these loops do not: with a check for each they take twice as long.

import "unsafe"

func unchecked[T any](values *T, index uint32) T {
	return *(*T)(unsafe.Add(unsafe.Pointer(values), uintptr(index)*unsafe.Sizeof(*values)))
}

// gather returns the values at some indices, none of which is null, in the memory of dst.
func gather[T any](dst, from []T, indices []uint32) []T {
	dst = resized(dst, len(indices))
	first, at := unsafe.SliceData(from), 0
	for ; at+4 <= len(indices); at += 4 {
		d, i := (*[4]T)(dst[at:at+4:at+4]), (*[4]uint32)(indices[at:at+4:at+4])
		d[0], d[1], d[2], d[3] = unchecked(first, i[0]), unchecked(first, i[1]), unchecked(first, i[2]), unchecked(first, i[3])
	}
	for ; at < len(indices); at++ {
		dst[at] = from[indices[at]]
	}
	return dst
}

// widen is gather for whole numbers of any size. If any index may be null, its number is 0.
func widen[T int32 | uint32 | int64](dst []int64, from []T, indices []uint32, hasNulls bool) {
	first, at := unsafe.SliceData(from), 0
	for ; !hasNulls && at+4 <= len(indices); at += 4 {
		d, i := (*[4]int64)(dst[at:at+4:at+4]), (*[4]uint32)(indices[at:at+4:at+4])
		d[0], d[1] = int64(unchecked(first, i[0])), int64(unchecked(first, i[1]))
		d[2], d[3] = int64(unchecked(first, i[2])), int64(unchecked(first, i[3]))
	}
	for ; at < len(indices); at++ {
		var n int64
		if index := indices[at]; uint(index) < uint(len(from)) {
			n = int64(from[index])
		}
		dst[at] = n
	}
}
