#include "go_asm.h"
#include "textflag.h"

// SPLAT fills the four words of y with a constant; x is its lower half.
#define SPLAT(value, x, y) \
	MOVQ         value, AX \
	VMOVQ        AX, x     \
	VPBROADCASTQ x, y

// LOAD2 puts the bounds of the next two fields in the words of bounds, and their first 8 bytes in text.
#define LOAD2(bounds, text) \
	MOVL    (BX), AX                     \
	MOVL    (BX)(DX*1), R8               \
	INCL    AX                           \
	INCL    R8                           \
	VMOVQ   (BX), bounds                 \
	VMOVHPS (BX)(DX*1), bounds, bounds   \
	VMOVQ   (SI)(AX*1), text             \
	VMOVHPS (SI)(R8*1), text, text       \
	LEAQ    (BX)(DX*2), BX

#define ZERO      Y15
#define LOW_BITS  Y14
#define ZEROS     Y13
#define NINES     Y12
#define POINTS    Y11
#define MINUS     Y10
#define EIGHT     Y9
#define ALL       Y8
#define FAILED    Y7

// func parseAVX2(dst []Small, data *byte, bounds *uint32, stride int, point byte) bool
//
// This is ParseWord in each of four words, with masks in place of its branches.
TEXT ·parseAVX2(SB), NOSPLIT, $0-57
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ data+24(FP), SI
	MOVQ bounds+32(FP), BX
	MOVQ stride+40(FP), DX
	SHLQ $2, DX

	VPXOR    ZERO, ZERO, ZERO
	VPXOR    FAILED, FAILED, FAILED
	VPCMPEQQ ALL, ALL, ALL
	SPLAT($0x0101010101010101, X14, LOW_BITS)
	SPLAT($0x3030303030303030, X13, ZEROS)
	SPLAT($0x0909090909090909, X12, NINES)
	SPLAT($0x2d00000000000000, X10, MINUS)
	SPLAT($8, X9, EIGHT)
	VPBROADCASTB point+48(FP), POINTS
	VPXOR        ZEROS, POINTS, POINTS

next:
	LOAD2(X0, X1)
	LOAD2(X2, X3)
	VINSERTI128 $1, X2, Y0, Y0
	VINSERTI128 $1, X3, Y1, Y1

	// Y0 = the bytes of a word that the field leaves free; Y6 = the field is refused.
	VPSLLQ   $32, Y0, Y2
	VPSUBD   Y2, Y0, Y0
	VPSRLQ   $32, Y0, Y0
	VPADDQ   ALL, Y0, Y0
	VPSUBQ   Y0, EIGHT, Y0
	VPCMPGTQ Y0, ZERO, Y6

	// Y5 = it is negative. Y1 = the rest of it, at the top of the word, with digits as 0 to 9.
	VPSLLQ   $56, Y1, Y5
	VPCMPEQQ MINUS, Y5, Y5
	VPXOR    ZEROS, Y1, Y1
	VPSLLQ   $3, Y0, Y2
	VPSLLVQ  Y2, Y1, Y1
	VPSUBQ   Y5, Y0, Y0
	VPSLLQ   $3, Y0, Y2
	VPSLLVQ  Y2, ALL, Y2
	VPAND    Y2, Y1, Y1

	// Y2 = the point's byte, which is cleared in Y1; Y3 = the bytes below it, or all if there is none.
	VPCMPEQB POINTS, Y1, Y2
	VPANDN   Y1, Y2, Y1
	VPAND    LOW_BITS, Y2, Y4
	VPADDQ   ALL, Y4, Y3

	// Refuse a second point, a byte that is no digit, and a field without a digit.
	VPAND    Y3, Y4, Y4
	VPOR     Y4, Y6, Y6
	VPSUBUSB NINES, Y1, Y4
	VPOR     Y4, Y6, Y6
	VPCMPEQQ ZERO, Y2, Y4
	VPADDQ   Y4, Y0, Y0
	VPSUBQ   ALL, Y0, Y0
	VPCMPGTQ Y0, EIGHT, Y0
	VPCMPEQQ ZERO, Y6, Y6
	VPAND    Y0, Y6, Y6        // from here on: the field is accepted

	// Y2 = the scale, which is the bytes above the point. Those below it move up to close the gap.
	VPOR    Y3, Y2, Y2
	VPANDN  LOW_BITS, Y2, Y2
	VPSADBW ZERO, Y2, Y2
	VPANDN  Y3, Y4, Y3
	VPAND   Y1, Y3, Y4
	VPANDN  Y1, Y3, Y1
	VPSLLQ  $8, Y4, Y4
	VPOR    Y4, Y1, Y1

	// 8 digits become 4 pairs, 2 fours, and one number.
	VPBROADCASTD weights<>+0(SB), Y3
	VPMADDUBSW   Y3, Y1, Y1
	VPBROADCASTD weights<>+4(SB), Y3
	VPMADDWD     Y3, Y1, Y1
	VPBROADCASTD weights<>+8(SB), Y3
	VPMULUDQ     Y3, Y1, Y3
	VPSRLQ       $32, Y1, Y1
	VPADDQ       Y3, Y1, Y1

	// Give it its sign and scale, or make it None.
	VPXOR   Y5, Y1, Y1
	VPSUBQ  Y5, Y1, Y1
	VPSLLQ  $5, Y1, Y1
	VPOR    Y2, Y1, Y1
	VPAND   Y6, Y1, Y1
	VPXOR   ALL, Y6, Y6
	VPOR    Y6, FAILED, FAILED
	VPSRLQ  $59, Y6, Y6
	VPOR    Y6, Y1, Y1
	VMOVDQU Y1, (DI)

	ADDQ $32, DI
	SUBQ $4, CX
	JNZ  next

	VPTEST FAILED, FAILED
	SETEQ  ret+56(FP)
	VZEROUPPER
	RET

// FIELD sets AX to the start of the field whose bounds are at the given address, and R8 to its size.
#define FIELD(low, high) \
	MOVL low, AX   \
	MOVL high, R8  \
	INCL AX        \
	SUBL AX, R8    \
	ANDL $31, R8   \
	CMPQ AX, R13   \
	JG   stop

// PAIR reads the fields at BX and two further on into the halves of digits, as pairs of pairs of digits. Each word of sum
// tells the rest: 32 for a minus, 64 for a point and 1 for each byte up to that, and 128 or more if the field is no number.
#define PAIR(x, digits, sum) \
	FIELD((BX), 4(BX))                          \
	VMOVDQU     (SI)(AX*1), x                   \
	VMOVDQU     (R12)(R8*1), X4                 \
	FIELD((BX)(DX*2), 4(BX)(DX*2))              \
	VINSERTI128 $1, (SI)(AX*1), digits, digits  \
	VINSERTI128 $1, (R12)(R8*1), Y4, Y4         \
	VPXOR       ZEROS, digits, digits           \
	VPSHUFB     Y4, digits, digits              \ // at the top, with digits as 0 to 9
	VPCMPEQB    ZERO, Y4, Y4                    \
	VPCMPEQB    MINUS, digits, Y5               \
	VPAND       Y5, Y4, Y4                      \ // a minus in the first byte
	VPCMPEQB    POINTS, digits, Y5              \
	VPOR        Y4, Y5, Y6                      \
	VPANDN      digits, Y6, digits              \
	VPADDUSB    bytes<>+0(SB), digits, sum      \ // which sets the top bit of a byte that is above 9
	VPCMPGTB    sum, ZERO, sum                  \
	VPAND       bytes<>+32(SB), Y4, Y4          \
	VPAND       PLACES, Y5, Y5                  \
	VPOR        Y4, sum, sum                    \
	VPOR        Y5, sum, sum                    \
	VPSADBW     ZERO, sum, sum                  \
	VPSHUFD     $0x4e, sum, Y4                  \
	VPADDQ      Y4, sum, sum                    \
	VPAND       NONE, sum, Y4                   \
	VPSHUFB     ZERO, Y4, Y4                    \
	VPCMPGTB    IOTA, Y4, Y4                    \
	VPADDB      IOTA, Y4, Y4                    \
	VPSHUFB     Y4, digits, digits              \ // the bytes below the point move up, to close the gap
	VPMADDUBSW  bytes<>+64(SB), digits, digits  \
	VPMADDWD    bytes<>+96(SB), digits, digits

#define NONE   Y14
#define IOTA   Y12
#define PLACES Y9

// func parseLongerAVX2(dst []Small, data []byte, bounds *uint32, stride int, point byte) (done int, all bool)
//
// The same steps, with 16 bytes for each field.
TEXT ·parseLongerAVX2(SB), NOSPLIT, $0-81
	MOVQ dst_base+0(FP), DI
	MOVQ data_base+24(FP), SI
	MOVQ data_len+32(FP), R13
	MOVQ bounds+48(FP), BX
	MOVQ stride+56(FP), DX
	SHLQ $2, DX
	LEAQ places<>(SB), R12
	SUBQ $const_longerSlack, R13
	XORL CX, CX

	VPXOR          ZERO, ZERO, ZERO
	VPCMPEQQ       ALL, ALL, ALL
	VMOVDQA        ALL, Y7 // whether all have been accepted
	SPLAT($const_None, X14, NONE)
	SPLAT($0x3030303030303030, X13, ZEROS)
	SPLAT($0x1d1d1d1d1d1d1d1d, X10, MINUS)
	SPLAT($0x4141414141414141, X9, PLACES)
	VBROADCASTI128 16(R12), IOTA
	VPADDB         IOTA, PLACES, PLACES
	VPBROADCASTB   point+64(FP), POINTS
	VPXOR          ZEROS, POINTS, POINTS

next:
	VPCMPEQQ (DI)(CX*8), NONE, Y0
	VPTEST   Y0, Y0
	JNZ      parse
	LEAQ     (BX)(DX*4), BX
	JMP      advance

parse:
	PAIR(X0, Y0, Y2)
	MOVQ        BX, R9
	ADDQ        DX, BX
	PAIR(X1, Y1, Y3)
	VMOVQ       (R9), X4
	VMOVHPS     (BX), X4, X4
	VMOVQ       (BX)(DX*1), X5
	VMOVHPS     (BX)(DX*2), X5, X5
	VINSERTI128 $1, X5, Y4, Y4
	ADDQ        DX, BX
	LEAQ        (BX)(DX*2), BX
	VPUNPCKLQDQ Y3, Y2, Y2

	// 4 fours become 2 eights, and one number.
	VPACKUSDW    Y1, Y0, Y0
	VPBROADCASTD weights<>+12(SB), Y1
	VPMADDWD     Y1, Y0, Y0
	VPBROADCASTD weights<>+16(SB), Y1
	VPMULUDQ     Y1, Y0, Y1
	VPSRLQ       $32, Y0, Y0
	VPADDQ       Y1, Y0, Y0

	// Y4 = one more than the size; Y1 = it is negative. Y6 = it is a number, with 1 to 16 bytes, not all of them marks.
	VPSLLQ   $32, Y4, Y5
	VPSUBD   Y5, Y4, Y4
	VPSRLQ   $32, Y4, Y4
	VPSLLQ   $58, Y2, Y1
	VPCMPGTQ Y1, ZERO, Y1
	VPSRLQ   $6, Y2, Y5
	VPSUBQ   Y1, Y5, Y5
	VPADDQ   ALL, Y4, Y4
	VPCMPGTQ Y5, Y4, Y6
	VPADDQ   ALL, Y4, Y4
	VPSRLQ   $4, Y4, Y4
	VPSRLQ   $7, Y2, Y5
	VPOR     Y5, Y4, Y4
	VPCMPEQQ ZERO, Y4, Y4
	VPAND    Y4, Y6, Y6
	VPAND    Y6, Y7, Y7

	VPXOR     Y1, Y0, Y0
	VPSUBQ    Y1, Y0, Y0
	VPSLLQ    $const_scaleBits, Y0, Y0
	VPSUBQ    Y2, ZERO, Y2
	VPSRLQ    $1, NONE, Y5
	VPAND     Y5, Y2, Y2
	VPOR      Y2, Y0, Y0
	VBLENDVPD Y6, Y0, NONE, Y0
	VMOVDQU   Y0, (DI)(CX*8)

advance:
	ADDQ $4, CX
	CMPQ CX, dst_len+8(FP)
	JB   next

stop:
	MOVQ   CX, done+72(FP)
	VPTEST ALL, Y7
	SETCS  all+80(FP)
	VZEROUPPER
	RET

#define ROW(at, word) \
	DATA bytes<>+at+0(SB)/8, word  \
	DATA bytes<>+at+8(SB)/8, word  \
	DATA bytes<>+at+16(SB)/8, word \
	DATA bytes<>+at+24(SB)/8, word

ROW(0, $0x7676767676767676)
ROW(32, $0x2020202020202020)
ROW(64, $0x010a010a010a010a)
ROW(96, $0x0001006400010064)
GLOBL bytes<>(SB), RODATA|NOPTR, $128

DATA weights<>+0(SB)/4, $0x010a010a  // 10 and 1, as bytes
DATA weights<>+4(SB)/4, $0x00010064  // 100 and 1, as 16-bit words
DATA weights<>+8(SB)/4, $10000
DATA weights<>+12(SB)/4, $0x00012710 // 10,000 and 1
DATA weights<>+16(SB)/4, $100000000
GLOBL weights<>(SB), RODATA|NOPTR, $20

// Sixteen bytes from place n of these make a shuffle that moves n bytes to the top, and clears the rest.
DATA places<>+0(SB)/8, $0x8080808080808080
DATA places<>+8(SB)/8, $0x8080808080808080
DATA places<>+16(SB)/8, $0x0706050403020100
DATA places<>+24(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL places<>(SB), RODATA|NOPTR, $48
