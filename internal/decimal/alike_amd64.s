#include "go_asm.h"
#include "textflag.h"

#define ZEROS    Y15
#define MINUS    Y14
#define LOW_BYTE Y13
#define SCALE    Y12
#define EIGHT    Y11

#define SPLAT(value, y) \
	MOVQ         value, AX \
	VMOVQ        AX, X0    \
	VPBROADCASTQ X0, y

// The frame has a vector for each word of the two forms, and then for two more constants.
#define FORM(form, field) (4*(form*wordForm__size+field))(SP)
#define ROOM              (8*wordForm__size)(SP)    // the bytes that are loaded, and 1 for the bound
#define MOST_FREE         (8*wordForm__size+32)(SP) // the bits that one byte leaves free of those

#define START(size) \
	MOVQ         dst_base+0(FP), DI    \
	MOVQ         dst_len+8(FP), R13    \
	MOVQ         data_base+24(FP), SI  \
	MOVQ         bounds+48(FP), BX     \
	MOVQ         stride+56(FP), DX     \
	MOVQ         forms+64(FP), R8      \
	LEAQ         (DX)(DX*2), R12       \
	SHLQ         $4, DX                \
	SHLQ         $2, R12               \ // three rows of bounds
	MOVQ         DX, R14               \ // four
	SHRQ         $2, DX                \ // one
	XORL         CX, CX                \
spread:                                \
	VPBROADCASTQ (R8)(CX*1), Y0        \
	VMOVDQU      Y0, (SP)(CX*4)        \
	ADDQ         $8, CX                \
	CMPQ         CX, $(size/8*wordForm__size) \
	JB           spread                \
	SPLAT($(size+1), Y0)               \
	VMOVDQU      Y0, ROOM              \
	SPLAT($(8*size-8), Y0)             \
	VMOVDQU      Y0, MOST_FREE         \
	SPLAT($0x3030303030303030, ZEROS)  \
	SPLAT($0x2d, MINUS)                \
	SPLAT($0xff, LOW_BYTE)             \
	SPLAT($8, EIGHT)                   \
	VPBROADCASTQ scale+72(FP), SCALE   \
	XORL         CX, CX

// BOUNDS sets AX, R8, R9 and R10 to the bounds before four fields, and Y0 to the bits that each leaves free.
#define BOUNDS \
	MOVLQSX     (BX), AX            \
	MOVLQSX     (BX)(DX*1), R8      \
	MOVLQSX     (BX)(DX*2), R9      \
	MOVLQSX     (BX)(R12*1), R10    \
	VMOVQ       (BX), X0            \
	VMOVHPS     (BX)(DX*1), X0, X0  \
	VMOVQ       (BX)(DX*2), X1      \
	VMOVHPS     (BX)(R12*1), X1, X1 \
	VINSERTI128 $1, X1, Y0, Y0      \
	VPSRLQ      $32, Y0, Y1         \
	VPADDD      ROOM, Y0, Y0        \
	VPSUBD      Y1, Y0, Y0          \
	VPMULUDQ    EIGHT, Y0, Y0

// UNSIGN takes the first 8 bytes in Y1. It sets Y5 if there is a minus, which becomes a leading 0, and Y6 if the
// field is too long or has nothing else.
#define UNSIGN \
	VPAND    LOW_BYTE, Y1, Y5 \
	VPCMPEQQ MINUS, Y5, Y5    \
	VPAND    LOW_BYTE, Y5, Y6 \
	VPXOR    ZEROS, Y1, Y1    \
	VPANDN   Y1, Y6, Y1       \
	VPSUBQ   Y5, Y0, Y6       \
	VPSUBUSB MOST_FREE, Y6, Y6

// JOIN turns 8 bytes into a number, or else sets Y6.
#define JOIN(form, y) \
	VPXOR      FORM(form, wordForm_point), y, y \
	VPSUBUSB   FORM(form, wordForm_most), y, Y7 \
	VPOR       Y7, Y6, Y6                       \
	VPMADDUBSW FORM(form, wordForm_pairs), y, y \
	VPMADDWD   FORM(form, wordForm_fours), y, y \
	VPMULUDQ   FORM(form, wordForm_half), y, Y7 \
	VPSRLQ     $32, y, y                        \
	VPADDQ     Y7, y, y

// FINISH gives the numbers in Y1 their sign and scale, and goes on to the next four.
#define FINISH \
	VPTEST  Y6, Y6                   \
	JNZ     done                     \
	VPXOR   Y5, Y1, Y1               \
	VPSUBQ  Y5, Y1, Y1               \
	VPSLLQ  $const_scaleBits, Y1, Y1 \
	VPOR    SCALE, Y1, Y1            \
	VMOVDQU Y1, (DI)(CX*8)           \
	ADDQ    R14, BX                  \
	ADDQ    $4, CX                   \
	CMPQ    CX, R13                  \
	JB      next

// func parseAlikeAVX2(dst []Small, data []byte, bounds *uint32, stride int, forms *[2]wordForm, scale int) int
TEXT ·parseAlikeAVX2(SB), NOSPLIT, $448-88
	START(8)
	PCALIGN $64

next:
	BOUNDS
	VMOVQ       1(SI)(AX*1), X1
	VMOVHPS     1(SI)(R8*1), X1, X1
	VMOVQ       1(SI)(R9*1), X2
	VMOVHPS     1(SI)(R10*1), X2, X2
	VINSERTI128 $1, X2, Y1, Y1
	UNSIGN
	VPSLLVQ     Y0, Y1, Y1
	JOIN(0, Y1)
	FINISH

done:
	MOVQ CX, ret+80(FP)
	VZEROUPPER
	RET

// func parseLongAlikeAVX2(dst []Small, data []byte, bounds *uint32, stride int, forms *[2]wordForm, scale int) int
TEXT ·parseLongAlikeAVX2(SB), NOSPLIT, $448-88
	START(16)
	MOVQ    data_len+32(FP), R11
	SUBQ    $const_ShortField, R11
	SPLAT($64, Y10)
	PCALIGN $64

next:
	BOUNDS
	CMPQ        AX, R11
	JGE         done
	CMPQ        R8, R11
	JGE         done
	CMPQ        R9, R11
	JGE         done
	CMPQ        R10, R11
	JGE         done
	VMOVDQU     1(SI)(AX*1), X2
	VMOVDQU     1(SI)(R8*1), X3
	VINSERTI128 $1, 1(SI)(R9*1), Y2, Y2
	VINSERTI128 $1, 1(SI)(R10*1), Y3, Y3
	VPUNPCKLQDQ Y3, Y2, Y1
	VPUNPCKHQDQ Y3, Y2, Y2
	VPXOR       ZEROS, Y2, Y2
	UNSIGN

	// The 16 bytes of Y1 and Y2 move up as one. A shift by over 63 bits, or by less than none, gives 0.
	VPSLLVQ Y0, Y2, Y2
	VPSUBQ  Y0, Y10, Y3
	VPSRLVQ Y3, Y1, Y3
	VPSUBQ  Y10, Y0, Y4
	VPSLLVQ Y4, Y1, Y4
	VPSLLVQ Y0, Y1, Y1
	VPOR    Y3, Y2, Y2
	VPOR    Y4, Y2, Y2

	JOIN(0, Y2)
	JOIN(1, Y1)
	VPMULUDQ FORM(0, wordForm_whole), Y1, Y1
	VPADDQ   Y2, Y1, Y1
	FINISH

done:
	MOVQ CX, ret+80(FP)
	VZEROUPPER
	RET
