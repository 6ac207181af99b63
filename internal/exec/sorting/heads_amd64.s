#include "textflag.h"

// SHAPED loads a key whose length is in BX, in its shape.
#define SHAPED(key, y) \
	SHLQ    $6, BX              \
	VMOVDQU (key), y            \
	VPAND   (R14)(BX*1), y, y   \
	VPOR    32(R14)(BX*1), y, y

// func findHeadsAVX2(heads []uint32, data []byte, spans []batch.Span) (count, ascending int)
//
// Two keys compare as their first bytes that differ do, or else as their lengths. Nothing branches on which it is,
// or on whether a key repeats, since neither could be predicted.
TEXT ·findHeadsAVX2(SB), NOSPLIT, $0-88
	MOVQ heads_base+0(FP), DI
	MOVQ data_base+24(FP), SI
	MOVQ spans_base+48(FP), R8
	MOVL $0, (DI)
	MOVQ $1, AX  // heads
	XORL DX, DX  // the row
	MOVQ (R8), R11
	MOVQ 8(R8), R12
	SUBQ R11, R12 // the length of its key
	ADDQ SI, R11  // and the key
	MOVQ spans_len+56(FP), R13
	DECQ R13
	LEAQ ·shapes(SB), R14
	CMPQ R12, $32
	JGE  next
	MOVQ R12, BX
	SHAPED(R11, Y1)

	// While keys are short, each is a vector that ends with its length, and the one before stays in a register.
short:
	CMPQ      DX, R13
	JGE       next
	MOVQ      16(R8), R9
	MOVQ      24(R8), BX
	SUBQ      R9, BX
	CMPQ      BX, $32
	JGE       long
	ADDQ      SI, R9
	SHAPED(R9, Y0)
	INCQ      DX
	ADDQ      $16, R8
	VPMINUB   Y0, Y1, Y2
	VPCMPEQB  Y2, Y1, Y2
	VPCMPEQB  Y0, Y1, Y3
	VMOVDQA   Y0, Y1
	VPMOVMSKB Y2, CX       // the bytes that are not below those before
	VPMOVMSKB Y3, BX
	MOVL      DX, (DI)(AX*4)
	LEAL      1(BX), R10
	ANDNL     R10, BX, R10 // the first that differs
	ANDNL     R10, CX, CX
	JNZ       done
	CMPL      R10, $1
	SBBQ      $-1, AX
	JMP       short

long:
	MOVQ (R8), R11
	MOVQ 8(R8), R12
	SUBQ R11, R12
	ADDQ SI, R11

next:
	INCQ    DX
	CMPQ    DX, spans_len+56(FP)
	JGE     done
	ADDQ    $16, R8
	MOVQ    R11, R9
	MOVQ    R12, R10
	MOVQ    (R8), R11
	MOVQ    8(R8), R12
	SUBQ    R11, R12
	ADDQ    SI, R11
	MOVQ    R12, CX
	CMPQ    R10, CX
	CMOVQLT R10, CX // the shorter length
	XORL    BX, BX  // how many bytes agree

compare:
	VMOVDQU   (R9)(BX*1), Y0
	VPCMPEQB  (R11)(BX*1), Y0, Y0
	VPMOVMSKB Y0, R13
	NOTL      R13
	TZCNTL    R13, R13
	ADDQ      R13, BX
	MOVQ      BX, R14
	SUBQ      CX, R14
	SARQ      $63, R14
	ANDQ      R14, R13
	TESTQ     $32, R13 // all 32 agree, and both keys go on
	JNZ       compare
	MOVBQZX   (R11)(BX*1), R13
	MOVBQZX   (R9)(BX*1), R14
	CMPQ      BX, CX
	CMOVQGE   R12, R13
	CMOVQGE   R10, R14
	MOVL      DX, (DI)(AX*4)
	CMPQ      R14, R13
	JHI       done
	ADCQ      $0, AX
	JMP       next

done:
	VZEROUPPER
	MOVQ AX, count+72(FP)
	MOVQ DX, ascending+80(FP)
	RET
