#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, x, y) \
	MOVQ         value, AX \
	VMOVQ        AX, x     \
	VPBROADCASTQ x, y

// The powers of ten from 1 to 1e7, and for each the bits that a Small may have if it is to be scaled so and added to another.
DATA  powers<>+0(SB)/8, $(1|10<<32)
DATA  powers<>+8(SB)/8, $(100|1000<<32)
DATA  powers<>+16(SB)/8, $(10000|100000<<32)
DATA  powers<>+24(SB)/8, $(1000000|10000000<<32)
DATA  powers<>+32(SB)/8, $(61|57<<32)
DATA  powers<>+40(SB)/8, $(54|51<<32)
DATA  powers<>+48(SB)/8, $(47|44<<32)
DATA  powers<>+56(SB)/8, $(41|37<<32)
GLOBL powers<>(SB), RODATA|NOPTR, $64

// ALIGN brings the numbers in y, whose scales are in own, to those in Y4. It leaves their scales out, and sets a bit in Y5 if one does not fit.
#define ALIGN(y, own) \
	VPSUBQ   own, y, y    \
	VPSUBQ   own, Y4, own \
	VPSRLQ   $3, own, Y6  \
	VPCMPEQQ y, Y10, Y7   \ // zero takes any scale
	VPANDN   Y6, Y7, Y6   \
	VPOR     Y6, Y5, Y5   \
	VPERMD   Y13, own, Y6 \
	VPAND    Y11, Y6, Y6  \
	VPCMPGTQ y, Y10, Y7   \
	VPXOR    y, Y7, Y7    \
	VPSRLVQ  Y6, Y7, Y7   \
	VPOR     Y7, Y5, Y5   \
	VPERMD   Y14, own, Y6 \
	VPSRLQ   $32, y, Y7   \
	VPMULUDQ Y6, y, y     \
	VPMULUDQ Y6, Y7, Y7   \
	VPSLLQ   $32, Y7, Y7  \
	VPADDQ   Y7, y, y

// START readies a kernel whose first arguments are dst, a and b.
#define START \
	MOVQ    dst+0(FP), DI              \
	MOVQ    a+8(FP), SI                \
	MOVQ    b+16(FP), DX               \
	VPXOR   Y10, Y10, Y10              \
	SPREAD($63, X11, Y11)              \
	SPREAD($const_scaleMask, X12, Y12) \
	VMOVDQU powers<>+32(SB), Y13       \
	VMOVDQU powers<>(SB), Y14          \
	XORL    BX, BX

// LOAD puts the next numbers in Y0 and Y1, their scales in Y2 and Y3, and the larger of those in Y4. Y5 marks what is no number.
#define LOAD \
	VMOVDQU  (SI)(BX*8), Y0 \
	VMOVDQU  (DX)(BX*8), Y1 \
	VPAND    Y12, Y0, Y2    \
	VPAND    Y12, Y1, Y3    \
	VPMAXUD  Y2, Y3, Y4     \
	VPCMPEQQ Y12, Y4, Y5

// ORDERED is LOAD for numbers that are only to be compared, as those of one scale can be at once. It jumps to done at a misfit.
#define ORDERED \
	LOAD                \
	VPXOR  Y2, Y3, Y6   \
	VPTEST Y6, Y6       \
	JZ     aligned      \
	ALIGN(Y0, Y2)       \
	ALIGN(Y1, Y3)       \
aligned:                \
	VPTEST Y5, Y5       \
	JNZ    done

// func compareAVX2(dst *[256]bool, a, b *Vector, want Outcome, n int) int
TEXT ·compareAVX2(SB), NOSPLIT, $0-48
	START
	MOVBLZX want+24(FP), AX
	IMUL3L  $0x01010101, AX, R8

next:
	ORDERED
	VPCMPGTQ  Y0, Y1, Y2
	VPCMPGTQ  Y1, Y0, Y3
	VMOVMSKPD Y2, AX
	VMOVMSKPD Y3, CX
	IMULL     $0x00204081, AX   // a bit to each byte
	IMULL     $0x00204081, CX
	ANDL      $0x01010101, AX
	ANDL      $0x01010101, CX
	LEAL      0x02020202(CX)(CX*1), CX
	SUBL      AX, CX            // Less, Equal or Greater
	ANDL      R8, CX
	ADDL      $0x07070707, CX
	SHRL      $3, CX
	ANDL      $0x01010101, CX
	MOVL      CX, (DI)(BX*1)
	ADDQ      $4, BX
	CMPQ      BX, n+32(FP)
	JB        next

done:
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

// func extremesAVX2(dst, a, b *Vector, flip int64, n int) int
TEXT ·extremesAVX2(SB), NOSPLIT, $0-48
	START
	SPREAD(flip+24(FP), X9, Y9)

next:
	ORDERED
	VPXOR     Y9, Y0, Y0
	VPXOR     Y9, Y1, Y1
	VPCMPGTQ  Y0, Y1, Y2
	VMOVDQU   (SI)(BX*8), Y0
	VBLENDVPD Y2, (DX)(BX*8), Y0, Y0
	VMOVDQU   Y0, (DI)(BX*8)
	ADDQ      $4, BX
	CMPQ      BX, n+32(FP)
	JB        next

done:
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

// func addAVX2(dst, a, b *Vector, negate int64, n int) int
TEXT ·addAVX2(SB), NOSPLIT, $0-48
	START
	MOVQ n+32(FP), CX
	SPREAD(negate+24(FP), X9, Y9)

next:
	LOAD
	ALIGN(Y0, Y2)
	ALIGN(Y1, Y3)
	VPTEST Y5, Y5
	JNZ    done

	VPXOR   Y9, Y1, Y1
	VPSUBQ  Y9, Y1, Y1
	VPADDQ  Y1, Y0, Y0
	VPOR    Y4, Y0, Y0
	VMOVDQU Y0, (DI)(BX*8)
	ADDQ    $4, BX
	CMPQ    BX, CX
	JB      next

done:
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

// RAISE gives so many more zeros to the numbers in Y0 that are below a bound, and adds half as many to the scales in Y1.
#define RAISE(bound, power, half) \
	VBROADCASTSD bound, Y2      \
	VBROADCASTSD power, Y3      \
	VCMPPD       $1, Y2, Y0, Y2 \
	VMULPD       Y3, Y0, Y3     \
	VBLENDVPD    Y2, Y3, Y0, Y0 \
	VPSLLQ       $half, Y2, Y2  \
	VPSUBQ       Y2, Y1, Y1

DATA  floats<>+0(SB)/8, $1e7
DATA  floats<>+8(SB)/8, $1e8
DATA  floats<>+16(SB)/8, $1e11
DATA  floats<>+24(SB)/8, $1e4
DATA  floats<>+32(SB)/8, $1e13
DATA  floats<>+40(SB)/8, $1e2
DATA  floats<>+48(SB)/8, $10.0
DATA  floats<>+56(SB)/8, $1e15
GLOBL floats<>(SB), RODATA|NOPTR, $64

// func rootsAVX2(dst, from *Small, n int) int
//
// This is Roots for coefficients from 1 to 2^46, in floats. Each is brought to 14 or 15 digits and an odd scale, which is exact,
// and then gets 15 more zeros. A fused multiplication gives what that product, and the root's square, lose to rounding.
TEXT ·rootsAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         from+8(FP), SI
	MOVQ         n+16(FP), CX
	SPREAD($8, X8, Y8)
	SPREAD($const_One, X9, Y9)
	SPREAD($const_scaleMask, X10, Y10)
	SPREAD($0x4330000000000000, X11, Y11) // 2^52, beside which a whole number's bits are those of an int
	SPREAD($(-1<<(46+const_scaleBits)), X12, Y12)
	VBROADCASTSD floats<>+48(SB), Y13
	VBROADCASTSD floats<>+56(SB), Y14
	XORL         BX, BX

next:
	VMOVDQU  (SI)(BX*8), Y0
	VPAND    Y10, Y0, Y1
	VPCMPEQQ Y10, Y1, Y2
	VPSUBQ   Y9, Y0, Y3
	VPOR     Y3, Y2, Y2
	VPTEST   Y12, Y2
	JNZ      done

	VPSRLQ    $const_scaleBits, Y0, Y0
	VPOR      Y11, Y0, Y0
	VSUBPD    Y11, Y0, Y0
	VPSLLQ    $63, Y1, Y2
	VMULPD    Y13, Y0, Y3
	VBLENDVPD Y2, Y0, Y3, Y0
	VPSRLQ    $1, Y1, Y1
	VPADDQ    Y8, Y1, Y1
	RAISE(floats<>+0(SB), floats<>+8(SB), 2)
	RAISE(floats<>+16(SB), floats<>+24(SB), 1)
	RAISE(floats<>+32(SB), floats<>+40(SB), 0)

	VMULPD       Y14, Y0, Y2
	VFMSUB213PD  Y2, Y14, Y0
	VSQRTPD      Y2, Y3
	VROUNDPD     $9, Y3, Y3
	VFNMADD231PD Y3, Y3, Y2
	VADDPD       Y0, Y2, Y2      // the number less the square
	VCMPPD       $1, Y2, Y3, Y2
	VADDPD       Y11, Y3, Y3
	VPSUBQ       Y2, Y3, Y3
	VPXOR        Y11, Y3, Y3
	VPSLLQ       $const_scaleBits, Y3, Y3
	VPOR         Y1, Y3, Y3
	VMOVDQU      Y3, (DI)(BX*8)
	ADDQ         $4, BX
	CMPQ         BX, CX
	JB           next

done:
	MOVQ BX, ret+24(FP)
	VZEROUPPER
	RET
