//go:build !amd64

package extsort

import "github.com/millrace/millrace/internal/scan"

func squeezeAVX2(_, _ []uint64, _ *squeezer)                     {}
func compareNeighboursAVX2([]uint64, []byte, []uint64, int)      {}
func listShortAVX2(_, _ []uint64, _ []byte, _, _ int) (_, _ int) { return }
func findRangesAVX2(_, _ []uint64, _ []uint32, _ *splitter)      {}
func prefetch([]byte)                                            {}

func borrowAVX2(_, _ []uint64, _ []byte, _ int, _, _ []scan.Span, _ []byte) (_, _ int) { return }
func copyBorrowedAVX2(_, _ []byte, _ []uint64, _ *uint32, _ int) (_, _ int)            { return }
func copyRangesAVX2(_, _ []byte, _ []uint64, _ *uint32, _, _ int) (_, _ int)           { return }
func copyValuesAVX2(_, _ []byte, _ []uint64, _, _ int) (_, _ int)                      { return }
func addWithinAVX2(_, _ []byte, _, _ []scan.Span, _, _ int) (_, _ int)                 { return }
