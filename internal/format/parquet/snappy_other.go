//go:build !amd64

package parquet

func unpackSnappyVector(_, _ []byte) bool { return false }
