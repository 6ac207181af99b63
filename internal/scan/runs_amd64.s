#include "go_asm.h"
#include "textflag.h"

// EDGES stores at R10 the places of the bits in the lowest byte of AX, plus Y0, and moves all three on.
#define EDGES \
	MOVBLZX   AX, BX           \
	SHRQ      $8, AX           \
	VPMOVZXBQ (R9)(BX*8), Y2   \
	VPMOVZXBQ 4(R9)(BX*8), Y3  \
	VPADDQ    Y0, Y2, Y2       \
	VPADDQ    Y0, Y3, Y3       \
	VMOVDQU   Y2, (R10)        \
	VMOVDQU   Y3, 32(R10)      \
	POPCNTL   BX, BX           \
	LEAQ      (R10)(BX*8), R10 \
	VPADDQ    Y1, Y0, Y0

// func findEdgesAVX2(batch *runBatch, edges int, marks Bitmap, word int) (total, nextWord int)
//
// Eight edges are stored for each byte of the marks, needed or not, and the count then decides how many stay: a loop
// over the bits would mispredict its exit for nearly every word. BenchmarkRuns times it.
TEXT ·findEdgesAVX2(SB), NOSPLIT, $0-64
	MOVQ batch+0(FP), DI
	MOVQ edges+8(FP), DX
	MOVQ marks_base+16(FP), SI
	MOVQ marks_len+24(FP), CX
	MOVQ word+40(FP), R11
	LEAQ ·bitPlaces(SB), R9

	VPBROADCASTQ word+40(FP), Y0
	VPSLLQ       $6, Y0, Y0
	MOVL         $8, AX
	VMOVQ        AX, X1
	VPBROADCASTQ X1, Y1

next:
	CMPQ R11, CX
	JGE  done
	CMPQ DX, $const_mostEdges
	JG   done
	MOVQ (SI)(R11*8), AX
	NOTQ AX
	MOVQ DX, BX
	ANDL $1, BX
	LEAQ (BX)(AX*2), BX
	XORQ BX, AX
	INCQ R11

	LEAQ    (DI)(DX*8), R10
	POPCNTQ AX, BX
	ADDQ    BX, DX
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	EDGES
	JMP     next

done:
	VZEROUPPER
	MOVQ DX, total+48(FP)
	MOVQ R11, nextWord+56(FP)
	RET
