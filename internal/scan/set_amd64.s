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

#define TABLES \
	VBROADCASTI128 (BX), Y0            \ // the rows for bytes under 0x80
	VBROADCASTI128 16(BX), Y1          \ // and for the others
	SPREAD(0x8040201008040201, X2, Y2) \ // the bit that a high nibble picks from a row
	SPREAD(0x0f0f0f0f0f0f0f0f, X3, Y3) \
	SPREAD(0x8080808080808080, X4, Y4)

TEXT ·markAVX2(SB), NOSPLIT, $0-56
	MOVQ  rows+0(FP), BX
	MOVQ  dst_base+8(FP), DI
	MOVQ  dst_len+16(FP), CX
	MOVQ  data_base+32(FP), SI
	TESTQ CX, CX
	JZ    done
	TABLES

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

// func markEachAVX2(rows *[2][16]byte, marks *uint64, data []byte, spans []Span) int
TEXT ·markEachAVX2(SB), NOSPLIT, $0-72
	MOVQ rows+0(FP), BX
	MOVQ marks+8(FP), DI
	MOVQ data_base+16(FP), R8
	MOVQ data_cap+32(FP), R9
	SUBQ $32, R9                // where a text may end
	MOVQ spans_base+40(FP), DX
	MOVQ spans_len+48(FP), R10
	TABLES
	XORL R11, R11

next:
	MOVQ (DX), SI
	MOVQ 8(DX), CX
	CMPQ CX, R9
	JA   done
	SUBQ SI, CX
	JB   done
	ADDQ R8, SI
	MEMBERS(0, AX)
	CMPQ CX, $32
	JA   longer

cut:
	BZHIQ CX, AX, AX

store:
	MOVQ AX, (DI)(R11*8)
	ADDQ $16, DX
	INCQ R11
	CMPQ R11, R10
	JB   next

done:
	MOVQ R11, ret+64(FP)
	VZEROUPPER
	RET

longer:
	MEMBERS(32, BX)
	SHLQ $32, BX
	ORQ  BX, AX
	CMPQ CX, $64
	JB   cut
	BTSQ $63, AX
	JMP  store
