package scan

// Short is how many bytes MoveShort copies. For a text that is no longer, that takes the place of a call of memmove
// and its branches on the length, which no processor can predict. What it carries too far is overwritten later.
const Short = 32

// MoveShort copies in halves, since the compiler makes a call for a whole that may overlap.
func MoveShort(to, from *[Short]byte) {
	*(*[16]byte)(to[:16]) = [16]byte(from[:16])
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
}

// AppendShort is append, by MoveShort where the text is short and both have the capacity.
func AppendShort(dst, text []byte) []byte {
	n := len(dst)
	if len(text) > Short || cap(text) < Short || cap(dst)-n < Short {
		return append(dst, text...)
	}
	MoveShort((*[Short]byte)(dst[n:n+Short]), (*[Short]byte)(text[:Short]))
	return dst[:n+len(text)]
}
