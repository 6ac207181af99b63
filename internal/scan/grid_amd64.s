#include "go_asm.h"
#include "textflag.h"

// WIDEN makes two spans of the four bounds in X0, and goes on two rows.
#define WIDEN \
	VPADDD    X1, X0, X0     \
	VPMOVZXDQ X0, Y0         \
	VMOVDQU   Y0, (DI)       \
	LEAQ      (SI)(DX*8), SI \
	ADDQ      $32, DI        \
	SUBQ      $2, CX

// func gatherAVX2(spans []Span, bounds *uint32, stride, fields int, past uint32)
TEXT ·gatherAVX2(SB), NOSPLIT, $0-52
	MOVQ         spans_base+0(FP), DI
	MOVQ         spans_len+8(FP), CX
	MOVQ         bounds+24(FP), SI
	MOVQ         stride+32(FP), DX
	MOVQ         fields+40(FP), R8
	MOVL         past+48(FP), AX
	SHLQ         $32, AX
	INCQ         AX                   // a field starts 1 after its first bound
	VMOVQ        AX, X1
	VPBROADCASTQ X1, X1
	LEAQ         (R8)(DX*1), R9
	CMPQ         R8, $1
	JNE          apart
	PCALIGN      $64

neighbours:
	VMOVQ   (SI), X0
	VMOVHPS (SI)(DX*4), X0, X0
	WIDEN
	JNZ     neighbours
	VZEROUPPER
	RET

apart:
	VMOVD        (SI), X0
	VPBROADCASTD (SI)(R8*4), X2
	VPBROADCASTD (SI)(DX*4), X3
	VPBROADCASTD (SI)(R9*4), X4
	VPBLENDD     $2, X2, X0, X0
	VPBLENDD     $8, X4, X3, X3
	VPBLENDD     $12, X3, X0, X0
	WIDEN
	JNZ          apart
	VZEROUPPER
	RET

// LINE looks at the line after the bound in before, whose own is at place. A doubt leaves a bit in the low byte of R10.
#define LINE(before, own, place) \
	INCL    before                     \
	MOVL    place, own                 \
	MOVBLZX (R8)(before*1), DX         \
	MOVBLZX (R8)(own*1), R15           \
	ORB     Doubts_First(DI)(DX*1), R10 \
	XORL    R11, R15                   \
	ORL     R15, R10

// MEASURE follows LINE, and leaves at a line of the doubted length.
#define MEASURE(start, own) \
	ADDL R12, start \
	CMPL start, own \
	JEQ  done

// func skipFours(d *Doubts, data *byte, bounds *uint32, stride, fours int) int
TEXT ·skipFours(SB), NOSPLIT, $0-48
	MOVQ    d+0(FP), DI
	MOVQ    data+8(FP), R8
	MOVQ    bounds+16(FP), SI
	MOVQ    stride+24(FP), R9
	MOVQ    fours+32(FP), CX
	MOVBLZX Doubts_End(DI), R11
	MOVL    Doubts_Length(DI), R12
	SHLQ    $2, R9
	LEAQ    (R9)(R9*2), R13
	MOVL    (SI), AX
	XORL    R10, R10
	TESTL   R12, R12
	JNZ     measured
	PCALIGN $32

plain:
	LINE(AX, BX, (SI)(R9*1))
	LINE(BX, AX, (SI)(R9*2))
	LINE(AX, BX, (SI)(R13*1))
	LINE(BX, AX, (SI)(R9*4))
	JNZ  done
	LEAQ (SI)(R9*4), SI
	DECQ CX
	JNZ  plain
	JMP  done

measured:
	LINE(AX, BX, (SI)(R9*1))
	MEASURE(AX, BX)
	LINE(BX, AX, (SI)(R9*2))
	MEASURE(BX, AX)
	LINE(AX, BX, (SI)(R13*1))
	MEASURE(AX, BX)
	LINE(BX, AX, (SI)(R9*4))
	JNZ  done
	MEASURE(BX, AX)
	LEAQ (SI)(R9*4), SI
	DECQ CX
	JNZ  measured

done:
	MOVQ CX, ret+40(FP)
	RET
