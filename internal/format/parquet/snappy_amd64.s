#include "textflag.h"

#define LENGTH 0
#define MASK 1024
#define HIGH 2048
#define NEAR 3072

// The frame has two tables for a stretch of src: the size of one element, and of two.
#define STRETCH 1024

// SOURCE reads the element before SI: its tag into AX, its distance into BX, and the place so far back into DX.
#define SOURCE \
	MOVBLZX -1(SI), AX; \
	MOVL    (SI), BX; \
	ANDL    MASK(R15)(AX*4), BX; \
	ADDL    HIGH(R15)(AX*4), BX; \
	MOVQ    DI, DX; \
	SUBQ    BX, DX; \
	CMPQ    DX, R10; \
	JLT     refuse

#define ELEMENT \
	SOURCE; \
	CMPL    BX, NEAR(R15)(AX*4); \
	JB      alone; \
	TESTB   $3, AX; \
	CMOVQEQ SI, DX; \
	VMOVDQU (DX), X0; \
	VMOVDQU X0, (DI); \
	MOVL    LENGTH(R15)(AX*4), AX; \
	ADDQ    AX, DI

// SIZES turns each byte of y into the size of the element that it would be the tag of. Those that are taken alone may be wrong.
#define SIZES(y) \
	VPAND    Y15, y, Y4; \
	VPSRLW   $2, y, y; \
	VPAND    Y14, y, y; \
	VPCMPEQB Y13, Y4, Y5; \
	VPSUBB   Y5, y, y; \
	VPAND    Y5, y, y; \
	VPADDB   Y4, y, y; \
	VPADDB   Y12, y, y

#define BYTES(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL places<>(SB), RODATA|NOPTR, $16

// func unpackSnappyAVX2(dst, src []byte, tags *snappyTags) bool
//
// SI is just past the next tag, and DI is where its element goes. R8 ends src, and R10 and R9 start and end dst.
// Pairs are taken while SI is below R12, and SI + R14 is in the first table. Whole vectors pass the ends, into the slack.
TEXT ·unpackSnappyAVX2(SB), 0, $2048-57
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ tags+48(FP), R15
	MOVQ DI, R10
	ADDQ DI, R9
	ADDQ SI, R8
	INCQ SI
	XORL R12, R12
	BYTES(3, X15, Y15)
	BYTES(0x3f, X14, Y14)
	BYTES(1, X12, Y12)
	BYTES(0x70, X11, Y11)
	BYTES(0x10, X10, Y10)
	VPXOR          Y13, Y13, Y13
	VBROADCASTI128 places<>(SB), Y9

next:
	CMPQ DI, R9
	JAE  full
	CMPQ SI, R12
	JB   pair
	CMPQ SI, R8
	JA   refuse
	LEAQ -32(R8), AX // the last elements are taken alone, as the second of a pair might not be there
	CMPQ SI, AX
	JAE  last
	LEAQ STRETCH(SI), R12
	CMPQ R12, AX
	CMOVQHI AX, R12
	MOVQ SP, R14
	SUBQ SI, R14
	MOVQ SI, CX

measure:
	VMOVDQU -1(CX), Y0
	VMOVDQU 15(CX), Y1
	SIZES(Y0)
	SIZES(Y1)
	VPADDB  Y9, Y0, Y2 // where the second starts, in its half of Y0 or else of Y1
	VPSUBB  Y10, Y2, Y3
	VPADDB  Y11, Y2, Y2
	VPSHUFB Y2, Y0, Y2
	VPSHUFB Y3, Y1, Y3
	VPOR    Y3, Y2, Y2
	VPADDB  Y0, Y2, Y2
	VMOVDQU Y0, (CX)(R14*1)
	VMOVDQU Y2, STRETCH(CX)(R14*1)
	ADDQ    $32, CX
	CMPQ    CX, R12
	JB      measure
	PCALIGN $32

pair:
	MOVBLZX (SI)(R14*1), R11
	MOVBLZX STRETCH(SI)(R14*1), R13
	ADDQ    SI, R13
	ELEMENT
	ADDQ    R11, SI
	ELEMENT
	MOVQ    R13, SI
	CMPQ    DI, R9
	JAE     full
	CMPQ    SI, R12
	JB      pair
	JMP     next

full:
	JNE  refuse
	DECQ SI
	CMPQ SI, R8
	JNE  refuse
	VZEROUPPER
	MOVB $1, ret+56(FP)
	RET

refuse:
	VZEROUPPER
	MOVB $0, ret+56(FP)
	RET

last:
	SOURCE

alone:
	MOVL  LENGTH(R15)(AX*4), R13
	ANDL  $3, AX
	JZ    literal
	CMPL  AX, $3 // a distance of four bytes, which blocks of 64 KiB never need
	JEQ   refuse
	TESTL BX, BX
	JZ    refuse
	CMPL  BX, $8
	JNE   copy
	CMPL  AX, $1
	JNE   copy
	CMPL  R13, $8
	JAE   copy

	// Is it followed by a literal that makes up 8 bytes? R11 has the three bytes that start such a pair.
	MOVL    $7, CX
	SUBL    R13, CX
	SHLL    $18, CX
	MOVWLZX -1(SI), R11
	ORL     CX, R11
	MOVQ    -1(SI), CX
	XORQ    R11, CX
	TESTL   $0xffffff, CX
	JNZ     copy
	MOVL    $11, AX
	SUBL    R13, AX
	SHLL    $3, R13
	BZHIQ   R13, (DX), DX // what all have in common

ascend:
	SHRQ  $24, CX
	SHLXQ R13, CX, CX
	ORQ   DX, CX
	MOVQ  CX, (DI)
	ADDQ  $8, DI
	ADDQ  AX, SI
	CMPQ  DI, R9
	JAE   full
	CMPQ  SI, R8
	JA    refuse
	MOVQ  -1(SI), CX
	XORQ  R11, CX
	TESTL $0xffffff, CX
	JZ    ascend
	JMP   next

copy:
	LEAQ 1(SI)(AX*1), SI
	ADDQ DI, R13
	CMPQ R13, R9
	JA   refuse

	// The source repeats, so each step may copy all that lies between it and DI: twice as much as the step before.
repeat:
	VMOVDQU (DX), Y0
	VMOVDQU Y0, (DI)
	CMPQ    BX, $32
	JAE     far
	ADDQ    BX, DI
	ADDQ    BX, BX
	CMPQ    DI, R13
	JB      repeat
	MOVQ    R13, DI
	JMP     next

far:
	VMOVDQU 32(DX), Y0
	VMOVDQU Y0, 32(DI)
	MOVQ    R13, DI
	JMP     next

literal:
	CMPL  R13, $60
	JBE   measured
	LEAL  -60(R13), CX // so many bytes hold the length, less one
	MOVL  (SI), R13
	ADDQ  CX, SI
	SHLL  $3, CX
	BZHIQ CX, R13, R13
	INCQ  R13

measured:
	LEAQ (SI)(R13*1), BX
	ADDQ DI, R13
	CMPQ BX, R8
	JA   refuse
	CMPQ R13, R9
	JA   refuse

long:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	ADDQ    $64, SI
	ADDQ    $64, DI
	CMPQ    DI, R13
	JB      long
	LEAQ    1(BX), SI
	MOVQ    R13, DI
	JMP     next
