#include "textflag.h"

// func countThirteenAVX2(counts *[13]uint64, letters *[13][32]byte, data []byte)
//
// Each letter has a register of 32 one-byte counters, which is why data may
// hold at most 255 vectors.

// A match compares as -1.
#define COUNT(i, counters) \
	VPCMPEQB (i*32)(BX), Y14, Y15 \
	VPSUBB   Y15, counters, counters

#define TOTAL(i, y, x) \
	VPSADBW      Y14, y, y \
	VEXTRACTI128 $1, y, X15 \
	VPADDQ       X15, x, x \
	VPSRLDQ      $8, x, X15 \
	VPADDQ       X15, x, x \
	VMOVQ        x, AX \
	ADDQ         AX, (i*8)(DI)

TEXT ·countThirteenAVX2(SB), NOSPLIT, $0-40
	MOVQ counts+0(FP), DI
	MOVQ letters+8(FP), BX
	MOVQ data_base+16(FP), SI
	MOVQ data_len+24(FP), CX

	VZEROALL
	MOVQ         $0x20, AX // the bit that makes a capital small
	VMOVQ        AX, X13
	VPBROADCASTB X13, Y13

loop:
	VPOR (SI), Y13, Y14
	COUNT(0, Y0)
	COUNT(1, Y1)
	COUNT(2, Y2)
	COUNT(3, Y3)
	COUNT(4, Y4)
	COUNT(5, Y5)
	COUNT(6, Y6)
	COUNT(7, Y7)
	COUNT(8, Y8)
	COUNT(9, Y9)
	COUNT(10, Y10)
	COUNT(11, Y11)
	COUNT(12, Y12)
	ADDQ $32, SI
	SUBQ $32, CX
	JNZ  loop

	VPXOR Y14, Y14, Y14
	TOTAL(0, Y0, X0)
	TOTAL(1, Y1, X1)
	TOTAL(2, Y2, X2)
	TOTAL(3, Y3, X3)
	TOTAL(4, Y4, X4)
	TOTAL(5, Y5, X5)
	TOTAL(6, Y6, X6)
	TOTAL(7, Y7, X7)
	TOTAL(8, Y8, X8)
	TOTAL(9, Y9, X9)
	TOTAL(10, Y10, X10)
	TOTAL(11, Y11, X11)
	TOTAL(12, Y12, X12)
	VZEROUPPER
	RET
