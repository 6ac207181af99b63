#include "go_asm.h"
#include "textflag.h"

// func printShort(lines, data []byte, texts []scan.Span, heads []int64, shape *Shape) (size, done int)
TEXT ·printShort(SB), NOSPLIT, $0-120
	MOVQ    lines_base+0(FP), DI
	ADDQ    lines_len+8(FP), DI
	MOVQ    data_base+24(FP), SI
	MOVQ    texts_base+48(FP), R8
	MOVQ    heads_base+72(FP), R9
	MOVQ    texts_len+56(FP), R10
	MOVQ    shape+96(FP), R12
	MOVQ    Shape_End(R12), AX
	MOVBLZX (AX), R13
	XORL    AX, AX

next:
	MOVQ    (R9)(AX*8), DX
	MOVQ    (R8), BX
	MOVQ    8(R8), CX
	SUBQ    BX, CX
	JEQ     done
	TESTQ   DX, DX
	JGE     done
	MOVBLZX (SI)(BX*1), R14
	CMPB    Shape_Suspect(R12)(R14*1), $0
	JNE     done
	MOVUPS  (SI)(BX*1), X0
	MOVUPS  16(SI)(BX*1), X1
	MOVUPS  X0, (DI)
	MOVUPS  X1, 16(DI)
	CMPQ    CX, $const_shortText
	JGT     longer

moved:
	PREFETCHT0 1024(DI)
	MOVQ       DX, (DI)(CX*1)
	LEAQ       (DX)(DX*1), R15
	NOTQ       R15
	SARQ       $63, R15                 // 0 for a row that is dropped
	SHRQ       $56, DX
	ANDL       $const_longestInline, DX
	LEAQ       1(CX)(DX*1), CX
	MOVB       R13, -1(DI)(CX*1)
	ANDQ       R15, CX
	ADDQ       CX, DI
	ADDQ       $16, R8
	INCQ       AX
	CMPQ       AX, R10
	JLT        next

done:
	SUBQ lines_base+0(FP), DI
	MOVQ DI, size+104(FP)
	MOVQ AX, done+112(FP)
	RET

longer:
	CMPQ   CX, $(2*const_shortText)
	JGT    done
	MOVUPS 32(SI)(BX*1), X0
	MOVUPS 48(SI)(BX*1), X1
	MOVUPS X0, 32(DI)
	MOVUPS X1, 48(DI)
	JMP    moved
