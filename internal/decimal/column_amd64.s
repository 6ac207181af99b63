#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, x, y) \
	MOVQ         value, AX \
	VMOVQ        AX, x     \
	VPBROADCASTQ x, y

#define CONSTANTS \
	SPREAD($109951163, X8, Y8)            \ // 2^40 / 10000
	SPREAD($10000, X9, Y9)                \
	SPREAD($0x0000147b0000147b, X10, Y10) \ // 2^19 / 100
	SPREAD($0x0000006400000064, X11, Y11) \
	SPREAD($0x199a199a199a199a, X12, Y12) \ // 2^16 / 10
	SPREAD($0x000a000a000a000a, X13, Y13) \
	SPREAD($0x3030303030303030, X14, Y14)

// DIGITS is splitDigits for the four words of Y0.
#define DIGITS \
	VPMULUDQ Y8, Y0, Y1  \
	VPSRLQ   $40, Y1, Y1 \
	VPMULUDQ Y9, Y1, Y2  \
	VPSUBQ   Y2, Y0, Y0  \
	VPSLLQ   $32, Y0, Y0 \
	VPOR     Y1, Y0, Y0  \
	VPMULHUW Y10, Y0, Y1 \
	VPSRLW   $3, Y1, Y1  \
	VPMULLW  Y11, Y1, Y2 \
	VPSUBW   Y2, Y0, Y0  \
	VPSLLD   $16, Y0, Y0 \
	VPOR     Y1, Y0, Y0  \
	VPMULHUW Y12, Y0, Y1 \
	VPMULLW  Y13, Y1, Y2 \
	VPSUBW   Y2, Y0, Y0  \
	VPSLLW   $8, Y0, Y0  \
	VPOR     Y1, Y0, Y0

DATA steps<>+0(SB)/8, $0
DATA steps<>+8(SB)/8, $8
DATA steps<>+16(SB)/8, $16
DATA steps<>+24(SB)/8, $24
GLOBL steps<>(SB), RODATA|NOPTR, $32

// func fillWholesAVX2(slots *byte, at int, spans *scan.Span, numbers []Small) int
//
// The slots are only 8 bytes apart, so that four are one store.
TEXT ·fillWholesAVX2(SB), NOSPLIT, $0-56
	MOVQ   slots+0(FP), DI
	MOVQ   spans+16(FP), DX
	MOVQ   numbers_base+24(FP), SI
	MOVQ   numbers_len+32(FP), CX
	SPREAD(at+8(FP), X4, Y4)
	VPADDQ steps<>(SB), Y4, Y4             // where each slot starts
	SPREAD($8, X5, Y5)
	SPREAD($(99999999<<const_scaleBits), X6, Y6)
	SPREAD($(~0xffffffff|const_scaleMask), X7, Y7)
	CONSTANTS
	SPREAD($0x0001010101010101, X15, Y15)  // the last digit always stays
	VPXOR  Y3, Y3, Y3
	XORL   BX, BX

next:
	VMOVDQU  (SI)(BX*8), Y0
	VPCMPGTQ Y6, Y0, Y1
	VPOR     Y0, Y1, Y1
	VPTEST   Y7, Y1
	JNZ      done

	VPSRLQ   $const_scaleBits, Y0, Y0
	DIGITS
	VPOR     Y14, Y0, Y1
	VMOVDQU  Y1, (DI)(BX*8)

	// Adding 1 clears just the first run of ones, which marks the leading zeros.
	VPCMPEQB    Y3, Y0, Y0
	VPCMPEQB    Y1, Y1, Y1
	VPSUBQ      Y1, Y0, Y1
	VPANDN      Y0, Y1, Y0
	VPAND       Y15, Y0, Y0
	VPSADBW     Y3, Y0, Y0
	VPADDQ      Y4, Y0, Y0
	VPADDQ      Y5, Y4, Y1
	VPUNPCKLQDQ Y1, Y0, Y2
	VPUNPCKHQDQ Y1, Y0, Y0
	VMOVDQU     X2, (DX)
	VMOVDQU     X0, 16(DX)
	VEXTRACTI128 $1, Y2, 32(DX)
	VEXTRACTI128 $1, Y0, 48(DX)
	VPSLLQ      $2, Y5, Y1
	VPADDQ      Y1, Y4, Y4
	ADDQ        $64, DX
	ADDQ        $4, BX
	CMPQ        BX, CX
	JB          next

done:
	MOVQ BX, ret+48(FP)
	VZEROUPPER
	RET

// The 16 bytes that start n before the middle of window are a mask of n bytes.
DATA  window<>+0(SB)/8, $-1
DATA  window<>+8(SB)/8, $-1
GLOBL window<>(SB), RODATA|NOPTR, $32

// func fillSlotsAVX2(slots *byte, at int, spans *scan.Span, numbers []Small, places int, point byte) int
//
// This is fillSlot, with all 16 digits in one register.
TEXT ·fillSlotsAVX2(SB), NOSPLIT, $0-72
	MOVQ    slots+0(FP), DI
	MOVQ    at+8(FP), R8
	MOVQ    spans+16(FP), R9
	MOVQ    numbers_base+24(FP), SI
	MOVQ    places+48(FP), R10
	MOVBLZX point+56(FP), R11
	LEAQ    window<>(SB), R12
	CONSTANTS
	VPXOR   X3, X3, X3
	XORL    BX, BX
	INCQ    R8

	// R13 has a bit for the last digit if that is always printed.
	MOVQ R10, R13
	NOTQ R13
	SHRQ $63, R13
	SHLL $15, R13

next:
	MOVQ    (SI)(BX*8), R14
	MOVL    R14, CX
	ANDL    $const_scaleMask, CX
	SARQ    $const_scaleBits, R14
	MOVQ    R14, R15
	NEGQ    R15
	CMOVQLT R14, R15
	MOVQ    $10000000000000000, AX
	CMPQ    R15, AX
	JAE     done
	CMPL    CX, $16
	JAE     done
	TESTL   R13, R13
	JZ      fits
	CMPQ    CX, R10
	JNE     done

fits:
	MOVQ    $0xabcc77118461cefd, AX // 2^90 / 10^8
	MULQ    R15
	SHRQ    $26, DX
	VMOVQ   DX, X0
	IMUL3Q  $100000000, DX, DX
	SUBQ    DX, R15
	VPINSRQ $1, R15, X0, X0
	DIGITS

	VPCMPGTB  X3, X0, X1
	VPMOVMSKB X1, AX                // the digits that are not 0
	VPOR      X14, X0, X0
	VPSLLDQ   $1, X0, X1
	VMOVDQU   (R12)(CX*1), X2
	VPBLENDVB X2, X0, X1, X1
	VMOVDQU   X0, 2(DI)
	VMOVDQU   X1, 1(DI)
	XORL      $15, CX               // the last whole digit
	MOVB      R11, 2(DI)(CX*1)

	ORL    R13, AX
	BTSL   CX, AX
	TZCNTL AX, DX
	BSRL   AX, AX
	MOVB   $'-', (DI)(DX*1)
	ADDQ   R8, DX
	SARQ   $63, R14
	ADDQ   R14, DX
	MOVQ   DX, (R9)
	CMPL   CX, AX
	ADCQ   R8, AX                   // with the point, if a decimal is left
	INCQ   AX
	MOVQ   AX, 8(R9)

	ADDQ $const_slotSize, DI
	ADDQ $const_slotSize, R8
	ADDQ $16, R9
	INCQ BX
	CMPQ BX, numbers_len+32(FP)
	JB   next

done:
	MOVQ BX, ret+64(FP)
	VZEROUPPER
	RET
