#include "go_asm.h"
#include "textflag.h"

// The frame holds each key as it is packed, and the place of its slot in units of 8 bytes.
#define PACKED 0(SP)(CX*8)
#define PLACE  (8*const_batchKeys)(SP)(CX*4)

// func takeAVX2(s *slots, text []byte, keys []scan.Span) (left int)
//
// This is takePortable in half the instructions, and with a first loop that starts to fetch the slots.
TEXT ·takeAVX2(SB), $6144-64
	MOVQ s+0(FP), DI
	MOVQ text_base+8(FP), R8
	MOVQ keys_base+32(FP), SI
	MOVQ keys_len+40(FP), R9
	MOVQ $const_tabs, R10
	MOVQ $const_golden, R11
	XORL R12, R12
	XORL CX, CX

pack:
	MOVQ    0(SI), BX
	MOVQ    (R8)(BX*1), AX
	SUBQ    8(SI), BX
	XORQ    R10, AX
	LEAQ    64(R12)(BX*8), BX // the bits that the key leaves free
	SHLXQ   BX, AX, AX
	CMPQ    BX, $64
	CMOVQCC R12, AX // the packed key
	MOVQ    AX, PACKED
	IMULQ   R11, AX
	SHRQ    $(64-const_slotBits), AX
	ADDL    AX, AX
	MOVL    AX, PLACE

	PREFETCHT0 slots_all(DI)(AX*8)
	ADDQ       $16, SI
	INCQ       CX
	CMPQ       CX, R9
	JLT        pack
	XORL       CX, CX

count:
	MOVQ    PACKED, AX
	MOVL    PLACE, DX
	MOVQ    (slots_all+slot_key)(DI)(DX*8), R13
	MOVQ    (slots_all+slot_count)(DI)(DX*8), R14
	MOVQ    R13, BX
	XORQ    AX, BX
	TESTQ   R14, R14
	CMOVQEQ AX, R13
	CMPQ    BX, $1 // the carry is set for a hit
	SETCC   slots_missed(DI)(CX*1)
	ADCQ    R12, R14
	MOVQ    R13, (slots_all+slot_key)(DI)(DX*8)
	MOVQ    R14, (slots_all+slot_count)(DI)(DX*8)
	INCQ    CX
	CMPQ    CX, R9
	JLT     count

	// The keys that are left are found by the bits of a mask, 64 at a time. A test of each would hold up the loads
	// of the next, which wait until it is known where the store before them goes.
	MOVQ keys_base+32(FP), SI
	MOVQ SI, R8
	LEAQ slots_missed(DI), DI

group:
	VMOVDQU   (DI), Y0
	VMOVDQU   32(DI), Y1
	VPSLLW    $7, Y0, Y0
	VPSLLW    $7, Y1, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	SHLQ      $32, BX
	ORQ       BX, AX
	CMPQ      R9, $64
	JGE       whole
	BZHIQ     R9, AX, AX

whole:
	TESTQ AX, AX
	JZ    advance

keep:
	TZCNTQ  AX, BX
	ADDL    BX, BX
	VMOVDQU (SI)(BX*8), X0
	VMOVDQU X0, (R8)
	ADDQ    $16, R8
	BLSRQ   AX, AX
	JNZ     keep

advance:
	ADDQ $64, DI
	ADDQ $(64*16), SI
	SUBQ $64, R9
	JG   group

	SUBQ keys_base+32(FP), R8
	SHRQ $4, R8
	MOVQ R8, left+56(FP)
	VZEROUPPER
	RET
