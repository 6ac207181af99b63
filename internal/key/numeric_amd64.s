#include "go_asm.h"
#include "textflag.h"

// The 16 bytes that start n before the middle of window are a mask of n bytes.
DATA  window<>+0(SB)/8, $-1
DATA  window<>+8(SB)/8, $-1
GLOBL window<>(SB), RODATA|NOPTR, $32

// SPREAD fills a vector register with a pair of bytes.
#define SPREAD(pair, x) \
	MOVL         $pair, AX \
	VMOVD        AX, x     \
	VPBROADCASTW x, x

// func packNumbersAVX2(dst []byte, spans []batch.Span, data []byte, texts []batch.Span, flip int64, point byte) (end, done int)
//
// One loop finds the digits that count, and another packs them. As one they would make so long a chain
// of steps that the processor could not work on several rows at a time.
TEXT ·packNumbersAVX2(SB), NOSPLIT, $0-128
	MOVQ spans_base+24(FP), R8
	MOVQ data_base+48(FP), R13
	MOVQ texts_base+72(FP), R9
	MOVQ texts_len+80(FP), R14
	SHLQ $4, R14
	XORL R10, R10       // where the row's span lies
	SPREAD(0x3030, X8)  // '0'
	SPREAD(0x0909, X9)
	SPREAD(0x2f2f, X11) // to store each digit plus one
	SPREAD(0x0110, X12) // to put two digits in a byte
	VPBROADCASTB point+104(FP), X10

find:
	CMPQ R10, R14
	JEQ  found
	MOVQ (R9)(R10*1), SI
	MOVQ 8(R9)(R10*1), CX
	SUBQ SI, CX
	LEAQ -1(CX), AX
	CMPQ AX, $15
	JCC  found
	ADDQ R13, SI

	// There is a bit for each digit in AX, for each point in BX, for each 0 in DX, and for a leading minus in R11.
	VMOVDQU   (SI), X0
	XORL      R11, R11
	CMPB      (SI), $0x2d
	SETEQ     R11B
	VPSUBB    X8, X0, X1
	VPMINUB   X9, X1, X2
	VPCMPEQB  X1, X2, X2
	VPCMPEQB  X10, X0, X3
	VPCMPEQB  X8, X0, X4
	VPMOVMSKB X2, AX
	VPMOVMSKB X3, BX
	VPMOVMSKB X4, DX
	BZHIL     CX, AX, AX
	TESTL     AX, AX     // no digit at all is no number
	JZ        found

	// All the rest must be one point.
	LEAL  (AX)(R11*1), R12
	NOTL  R12
	BZHIL CX, R12, DI
	BLSIL BX, BX
	ANDNL DI, BX, DI
	JNZ   found

	ANDNL  AX, DX, CX
	LZCNTL CX, CX     // it is 32 if all digits are 0
	TZCNTL R12, AX    // where the whole digits end
	ORL    R11, DX
	NOTL   DX
	TZCNTL DX, DX     // where the minus and the leading zeros end
	ADDQ   DX, SI
	MOVQ   SI, (R8)(R10*1)
	MOVB   AX, 8(R8)(R10*1)
	MOVB   CX, 9(R8)(R10*1)
	MOVB   DX, 10(R8)(R10*1)
	MOVB   R11, 11(R8)(R10*1)
	ADDQ   $16, R10
	JMP    find

found:
	LEAQ (R8)(R10*1), R14
	SHRQ $4, R10
	MOVQ R10, done+120(FP)
	MOVQ dst_base+0(FP), R13
	MOVQ dst_len+8(FP), DI
	LEAQ window<>+16(SB), R9

pack:
	CMPQ    R8, R14
	JEQ     done
	MOVQ    (R8), SI
	MOVBLZX 8(R8), AX
	MOVBLZX 9(R8), BX
	MOVBLZX 10(R8), DX
	MOVBLZX 11(R8), R11
	MOVQ    DI, (R8)
	MOVL    $31, CX
	SUBL    BX, CX      // the last digit that is not 0
	JLT     zero
	CMPL    CX, AX
	CMOVLLT AX, CX
	SUBL    DX, AX      // the whole digits
	SUBL    DX, CX      // the digits to keep

	// Those after the point come from one byte further on.
	MOVQ       R9, BX
	SUBQ       AX, BX
	VMOVDQU    (BX), X2
	VMOVDQU    1(SI), X1
	VPBLENDVB  X2, (SI), X1, X0
	VPSUBB     X11, X0, X0
	MOVQ       R9, BX
	SUBQ       CX, BX
	VPAND      (BX), X0, X0
	VPMADDUBSW X12, X0, X0
	VPACKUSWB  X0, X0, X0
	VMOVQ      X0, DX

	NEGQ R11
	XORQ flip+96(FP), R11
	ADDL $(const_zeroMark+1), AX
	XORL R11, AX
	XORQ R11, DX
	MOVB AX, (R13)(DI*1)
	MOVQ DX, 1(R13)(DI*1)
	SHRL $1, CX
	LEAQ 2(DI)(CX*1), CX

stored:
	MOVQ CX, 8(R8)
	ADDQ $const_packedSize, DI // whatever the length, so that the next row need not wait for it
	ADDQ $16, R8
	JMP  pack

zero:
	MOVQ flip+96(FP), AX
	XORL $const_zeroMark, AX
	MOVB AX, (R13)(DI*1)
	LEAQ 1(DI), CX
	JMP  stored

done:
	MOVQ DI, end+112(FP)
	RET
