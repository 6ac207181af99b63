#include "textflag.h"

// func markAVX2(rows *[2][16]byte, dst Bitmap, data []byte)
//
// VPSHUFB gives zero for an index with its top bit set, so each half of the
// set answers only for its own bytes.
#define MEMBERS(at, mask) \
	VMOVDQU   at(SI), Y5 \
	VPSHUFB   Y5, Y0, Y6 \
	VPXOR     Y5, Y4, Y7 \
	VPSHUFB   Y7, Y1, Y7 \
	VPOR      Y6, Y7, Y6 \
	VPSRLW    $4, Y5, Y5 \
	VPAND     Y5, Y3, Y5 \
	VPSHUFB   Y5, Y2, Y5 \
	VPAND     Y5, Y6, Y6 \
	VPCMPEQB  Y5, Y6, Y6 \
	VPMOVMSKB Y6, mask

#define SPREAD(value, x, y) \
	MOVQ         $value, AX \
	VMOVQ        AX, x \
	VPBROADCASTQ x, y

TEXT ·markAVX2(SB), NOSPLIT, $0-56
	MOVQ  rows+0(FP), BX
	MOVQ  dst_base+8(FP), DI
	MOVQ  dst_len+16(FP), CX
	MOVQ  data_base+32(FP), SI
	TESTQ CX, CX
	JZ    done

	VBROADCASTI128 (BX), Y0           // the rows for bytes under 0x80
	VBROADCASTI128 16(BX), Y1         // and for the others
	SPREAD(0x8040201008040201, X2, Y2) // the bit that a high nibble picks from a row
	SPREAD(0x0f0f0f0f0f0f0f0f, X3, Y3)
	SPREAD(0x8080808080808080, X4, Y4)

loop:
	MEMBERS(0, AX)
	MEMBERS(32, BX)
	MOVL AX, (DI)
	MOVL BX, 4(DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  loop
	VZEROUPPER

done:
	RET
