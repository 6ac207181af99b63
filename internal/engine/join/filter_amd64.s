#include "go_asm.h"
#include "textflag.h"

// func testShort(f *filter, data []byte, keys []scan.Span) (passed uint64, ok bool)
TEXT ·testShort(SB), NOSPLIT, $0-65
	MOVQ f+0(FP), R9
	MOVQ filter_words(R9), R10
	MOVQ data_base+8(FP), R8
	MOVQ keys_base+32(FP), SI
	MOVQ keys_len+40(FP), CX
	SHLQ $4, CX
	LEAQ ·lowBytes(SB), R12
	XORL R13, R13

	// From the last key to the first, whose bit is then the lowest.
next:
	MOVQ    -16(SI)(CX*1), R14
	MOVQ    -8(SI)(CX*1), BX
	LEAQ    -8(BX), R15
	SUBQ    R14, BX              // the length
	CMPQ    BX, $const_shortKey
	JA      done
	CMPQ    R15, R14
	CMOVQLT R14, R15             // where the last word starts

	MOVQ (R12)(BX*8), AX
	MOVQ AX, DX
	LEAQ (R14)(R15*1), BX
	SHRQ $1, BX
	MOVQ (R8)(BX*1), BX
	ANDQ AX, BX
	ROLQ $const_middleTurn, BX
	ANDQ (R8)(R14*1), AX
	ANDQ (R8)(R15*1), DX
	ADDQ BX, AX
	XORQ filter_seeds(R9), AX
	XORQ (filter_seeds+8)(R9), DX
	MULQ DX
	XORQ DX, AX                   // the hash

	XORL  BX, BX
	BTSQ  AX, BX
	SHRQ  $6, AX
	BTSQ  AX, BX
	SHRQ  $6, AX
	BTSQ  AX, BX
	SHRQ  $20, AX
	IMULQ (filter_words+8)(R9), AX
	SHRQ  $32, AX

	MOVQ (R10)(AX*8), AX
	NOTQ AX
	ANDQ BX, AX          // the key's bits that are not set
	CMPQ AX, $1
	ADCQ R13, R13
	SUBQ $16, CX
	JNZ  next

done:
	MOVQ  R13, passed+56(FP)
	TESTQ CX, CX
	SETEQ ok+64(FP)
	RET
