#include "go_asm.h"
#include "textflag.h"

#define FOUR(name, value) \
	DATA  name<>+0(SB)/8, value  \
	DATA  name<>+8(SB)/8, value  \
	DATA  name<>+16(SB)/8, value \
	DATA  name<>+24(SB)/8, value \
	GLOBL name<>(SB), RODATA|NOPTR, $32

// The high parts are multiples of 2^-40, so that their products with an exponent are exact.
FOUR(ln2High, $0.6931471805592082)
FOUR(ln2Low, $7.371002565167799e-13)
FOUR(ln10High, $2.3025850929934677)
FOUR(ln10Low, $5.779870756024433e-13)
FOUR(log10E, $0.4342944819032518)

FOUR(none, $const_None)
FOUR(size, $0x7fffffffffffffff)
FOUR(mantissa, $0x000fffffffffffff)
FOUR(lowByte, $255)
FOUR(offset, $(1<<(51+const_scaleBits)))
FOUR(magic, $0x4330000000000000)       // 2^52, beside which a whole number's bits are those of an int
FOUR(signedMagic, $0x4338000000000000) // and 2^51
FOUR(biasedMagic, $0x43300000000003ff) // or 1023
FOUR(mostRounded, $0x4310000000000000) // 2^50
FOUR(lnError, $0x3bd0000000000000)     // 2^-66
FOUR(lnLimit, $0.49999999)
FOUR(expLimit, $0.498)
FOUR(log2Digits, $1233)                // see significantOf
FOUR(digitsBias, $(400*4096-1023*1233))
FOUR(placesBias, $413)
FOUR(lastPower, $63)
FOUR(least, $1e14)
FOUR(most, $1e15)
FOUR(huge, $1e60)
FOUR(one, $1.0)
FOUR(ten, $10.0)
FOUR(fifteen, $15.0)
FOUR(mostExponent, $32.0)
FOUR(perUnit, $128.0)
FOUR(step, $0.0078125)
FOUR(lastStep, $294.0)
FOUR(over2, $0.5)
FOUR(over3, $0.3333333333333333)
FOUR(over4, $0.25)
FOUR(over5, $0.2)
FOUR(over6, $0.16666666666666666)
FOUR(over7, $0.14285714285714285)
FOUR(over8, $0.125)
FOUR(over24, $0.041666666666666664)
FOUR(over120, $0.008333333333333333)
FOUR(over720, $0.001388888888888889)
FOUR(over5040, $0.0001984126984126984)

// In all kernels SI has the floats, BX the row and CX the count. Y5 marks the rows that are good so far, and Y14 is zero.
#define START(f, n) \
	MOVQ  f, SI         \
	MOVQ  n, CX         \
	VPXOR Y14, Y14, Y14 \
	XORL  BX, BX

#define REPEAT \
	ADDQ $4, BX \
	CMPQ BX, CX \
	JB   next   \
	VZEROUPPER  \
	RET

#define GATHER(place, y) \
	VPCMPEQQ   Y13, Y13, Y13 \
	VPXOR      y, y, y       \
	VGATHERQPD Y13, place, y

// BELOW keeps the rows good in which x < y, which a NaN never is.
#define BELOW(x, y) \
	VCMPPD $1, y, x, Y13 \
	VPAND  Y13, Y5, Y5

// SPOIL makes y NaN in the other rows.
#define SPOIL(y) \
	VPCMPEQQ Y14, Y5, Y13 \
	VPOR     Y13, y, y

// STORE stores the whole numbers in y with the scales in Y4, or None.
#define STORE(y) \
	VADDPD    signedMagic<>(SB), y, y \
	VPSUBQ    signedMagic<>(SB), y, y \
	VPSLLQ    $const_scaleBits, y, y  \
	VPOR      Y4, y, y                \
	VMOVDQU   none<>(SB), Y13         \
	VBLENDVPD Y5, y, Y13, y           \
	VMOVDQU   y, (DI)(BX*8)

// COEFFICIENT loads Smalls as floats and scales, and sets a bit in Y5 for those of 2^51 or more, or no numbers.
#define COEFFICIENT(from, y, scale) \
	VMOVDQU  (from)(BX*8), y         \
	VPAND    none<>(SB), y, scale    \
	VPCMPEQQ none<>(SB), scale, Y13  \
	VPOR     Y13, Y5, Y5             \
	VPADDQ   offset<>(SB), y, y      \
	VPSRLQ   $const_scaleBits, y, y  \
	VPSRLQ   $52, y, Y13             \
	VPOR     Y13, Y5, Y5             \
	VPOR     magic<>(SB), y, y       \
	VSUBPD   signedMagic<>(SB), y, y

// func fractionsAVX2(f *floats, a, b *Vector, places, n int)
TEXT ·fractionsAVX2(SB), NOSPLIT, $0-40
	START(f+0(FP), n+32(FP))
	MOVQ         a+8(FP), AX
	MOVQ         b+16(FP), DX
	VPBROADCASTQ places+24(FP), Y12
	LEAQ         ·exactPowers(SB), R8

next:
	VPXOR       Y5, Y5, Y5
	COEFFICIENT(AX, Y0, Y2)
	COEFFICIENT(DX, Y1, Y3)
	VPCMPEQQ    Y14, Y5, Y5
	VPADDD      Y12, Y3, Y3
	VPSUBD      Y2, Y3, Y3
	VPABSD      Y3, Y2
	VPSLLQ      $32, Y3, Y3         // negative where it is the divisor that gets zeros
	GATHER((R8)(Y2*8), Y4)
	VBLENDVPD   Y3, Y1, Y0, Y6
	VMULPD      Y4, Y6, Y7
	VFMSUB213PD Y7, Y4, Y6          // what that product has lost
	VCMPPD      $0, Y14, Y6, Y6
	VPAND       Y6, Y5, Y5
	VBLENDVPD   Y3, Y0, Y7, Y0
	VBLENDVPD   Y3, Y7, Y1, Y1
	SPOIL(Y0)
	VMOVUPD     Y0, floats_num(SI)(BX*8)
	VMOVUPD     Y1, floats_den(SI)(BX*8)
	REPEAT

// func roundAVX2(dst *Vector, f *floats, how *floorForm, places, n int)
TEXT ·roundAVX2(SB), NOSPLIT, $0-40
	START(f+8(FP), n+32(FP))
	MOVQ         dst+0(FP), DI
	MOVQ         how+16(FP), AX
	VPBROADCASTQ floorForm_ownSign(AX), Y10
	VPBROADCASTQ floorForm_sign(AX), Y11
	VBROADCASTSD floorForm_added(AX), Y12
	VPBROADCASTQ places+24(FP), Y4

next:
	VMOVUPD  floats_num(SI)(BX*8), Y0
	VMOVUPD  floats_den(SI)(BX*8), Y1
	VDIVPD   Y1, Y0, Y2
	VPAND    size<>(SB), Y0, Y0
	VPAND    size<>(SB), Y1, Y1
	VPAND    size<>(SB), Y2, Y3
	VADDPD   Y1, Y0, Y0
	VADDPD   Y3, Y0, Y0
	VCMPPD   $1, mostRounded<>(SB), Y0, Y5
	VPAND    Y10, Y2, Y3
	VPOR     Y11, Y3, Y3
	VPXOR    Y3, Y2, Y2
	VADDPD   Y12, Y2, Y2
	VROUNDPD $9, Y2, Y2
	VPXOR    Y3, Y2, Y2
	STORE(Y2)
	REPEAT

// func lnAVX2(f *floats, tab *floatTables, n int)
TEXT ·lnAVX2(SB), NOSPLIT, $0-24
	START(f+0(FP), n+16(FP))
	MOVQ tab+8(FP), R8

next:
	VMOVUPD      floats_num(SI)(BX*8), Y2
	VMOVUPD      floats_den(SI)(BX*8), Y3
	VDIVPD       Y3, Y2, Y0
	VFNMADD213PD Y2, Y0, Y3
	VDIVPD       Y2, Y3, Y1                   // by what part the quotient is off, which adds to its logarithm
	VCMPPD       $1, Y0, Y14, Y5
	BELOW(Y0, huge<>(SB))
	SPOIL(Y1)

	// The quotient is 2^k × (1 + t) / factor.
	VPSRLQ       $44, Y0, Y2
	VPAND        lowByte<>(SB), Y2, Y2
	GATHER(floatTables_factors(R8)(Y2*8), Y3)
	GATHER(floatTables_lnHigh(R8)(Y2*8), Y6)
	GATHER(floatTables_lnLow(R8)(Y2*8), Y7)
	VPSRLQ       $52, Y0, Y4
	VPOR         magic<>(SB), Y4, Y4
	VSUBPD       biasedMagic<>(SB), Y4, Y4    // k
	VFMADD231PD  ln2High<>(SB), Y4, Y6
	VFMADD231PD  ln2Low<>(SB), Y4, Y7
	VPAND        mantissa<>(SB), Y0, Y0
	VPOR         one<>(SB), Y0, Y0
	VMULPD       Y3, Y0, Y2
	VFMSUB213PD  Y2, Y3, Y0
	VSUBPD       one<>(SB), Y2, Y2            // t, less Y0
	VFNMADD231PD Y2, Y0, Y0
	VADDPD       Y0, Y1, Y1
	VADDPD       Y7, Y1, Y1
	VADDPD       Y2, Y6, Y0
	VSUBPD       Y6, Y0, Y6
	VSUBPD       Y6, Y2, Y6                   // what that sum has lost
	VADDPD       Y6, Y1, Y1

	VMOVUPD      over8<>(SB), Y3
	VFNMADD213PD over7<>(SB), Y2, Y3
	VFNMADD213PD over6<>(SB), Y2, Y3
	VFNMADD213PD over5<>(SB), Y2, Y3
	VFNMADD213PD over4<>(SB), Y2, Y3
	VFNMADD213PD over3<>(SB), Y2, Y3
	VFNMADD213PD over2<>(SB), Y2, Y3
	VMULPD       Y2, Y2, Y2
	VFNMADD231PD Y2, Y3, Y1
	VADDPD       Y1, Y0, Y2
	VSUBPD       Y0, Y2, Y0
	VSUBPD       Y0, Y1, Y1
	VMOVUPD      Y2, floats_high(SI)(BX*8)
	VMOVUPD      Y1, floats_low(SI)(BX*8)
	REPEAT

// DIGITS stores (Y0 + Y1) × Y2 rounded, if that is less than Y3 away and has 15 digits.
#define DIGITS \
	VMULPD      Y2, Y0, Y6         \
	VFMSUB213PD Y6, Y2, Y0         \
	VFMADD231PD Y2, Y1, Y0         \
	VROUNDPD    $8, Y6, Y7         \
	VSUBPD      Y7, Y6, Y6         \
	VADDPD      Y6, Y0, Y0         \
	VROUNDPD    $8, Y0, Y6         \
	VADDPD      Y6, Y7, Y7         \
	VSUBPD      Y6, Y0, Y0         \
	VPAND       size<>(SB), Y0, Y0 \
	BELOW(Y0, Y3)                  \
	VPAND       size<>(SB), Y7, Y0 \
	VMOVUPD     least<>(SB), Y6    \
	BELOW(Y6, Y0)                  \
	BELOW(Y0, most<>(SB))          \
	STORE(Y7)

// func significantAVX2(dst *Vector, f *floats, n int)
TEXT ·significantAVX2(SB), NOSPLIT, $0-24
	START(f+8(FP), n+16(FP))
	MOVQ dst+0(FP), DI
	LEAQ ·exactPowers(SB), R8

next:
	VMOVUPD      floats_high(SI)(BX*8), Y0
	VMOVUPD      floats_low(SI)(BX*8), Y1
	VPAND        size<>(SB), Y0, Y3
	VPSRLQ       $52, Y3, Y4
	VPMULUDQ     log2Digits<>(SB), Y4, Y4
	VPADDD       digitsBias<>(SB), Y4, Y4
	VPSRLQ       $12, Y4, Y4
	VMOVDQU      placesBias<>(SB), Y2
	VPSUBD       Y4, Y2, Y4
	VPMINUD      lastPower<>(SB), Y4, Y4      // places that give 14 or 15 digits
	GATHER((R8)(Y4*8), Y2)
	VMULPD       Y2, Y3, Y3
	VCMPPD       $1, least<>(SB), Y3, Y3
	VPSUBQ       Y3, Y4, Y4
	VMULPD       ten<>(SB), Y2, Y6
	VBLENDVPD    Y3, Y6, Y2, Y2
	VMOVUPD      lnLimit<>(SB), Y3
	VFNMADD231PD lnError<>(SB), Y2, Y3
	VPCMPEQQ     Y5, Y5, Y5
	DIGITS
	REPEAT

// func expAVX2(dst *Vector, f *floats, tab *floatTables, powers int64, n int)
TEXT ·expAVX2(SB), NOSPLIT, $0-40
	START(f+8(FP), n+32(FP))
	MOVQ         dst+0(FP), DI
	MOVQ         tab+16(FP), R8
	VPBROADCASTQ powers+24(FP), Y12
	VMOVUPD      one<>(SB), Y11

next:
	VMOVUPD      floats_num(SI)(BX*8), Y0
	VMOVUPD      floats_den(SI)(BX*8), Y1
	VDIVPD       Y1, Y0, Y2
	VFNMADD231PD Y1, Y2, Y0
	VDIVPD       Y1, Y0, Y3                     // the fraction is Y2 + Y3
	VROUNDPD     $8, Y2, Y0
	VCMPPD       $0, Y2, Y0, Y0
	VPAND        Y12, Y0, Y0
	VPCMPEQQ     Y14, Y0, Y5                    // a whole power must be exact
	VPAND        size<>(SB), Y2, Y0
	BELOW(Y0, mostExponent<>(SB))
	VBLENDVPD    Y12, floats_high(SI)(BX*8), Y11, Y6
	VMULPD       Y2, Y6, Y0
	VMOVUPD      Y0, Y1
	VFMSUB231PD  Y2, Y6, Y1
	VFMADD231PD  Y3, Y6, Y1
	VFMADD231PD  floats_low(SI)(BX*8), Y2, Y1   // and the argument Y0 + Y1

	// That is tens × ln 10 + steps / 128 + t + Y1.
	VMULPD       log10E<>(SB), Y0, Y2
	VROUNDPD     $9, Y2, Y2
	VMULPD       ln10High<>(SB), Y2, Y3
	VFNMADD231PD ln10Low<>(SB), Y2, Y1
	VADDPD       Y11, Y2, Y2
	VMOVUPD      fifteen<>(SB), Y4
	VSUBPD       Y2, Y4, Y4                     // the scale
	VPAND        size<>(SB), Y2, Y2
	VSUBPD       Y11, Y2, Y2
	BELOW(Y2, fifteen<>(SB))
	VADDPD       magic<>(SB), Y4, Y4
	VPAND        none<>(SB), Y4, Y4
	VSUBPD       Y3, Y0, Y2
	VMULPD       perUnit<>(SB), Y2, Y2
	VROUNDPD     $9, Y2, Y2
	VMAXPD       Y14, Y2, Y2                    // which is also what a NaN gives
	VMINPD       lastStep<>(SB), Y2, Y2
	VFMADD231PD  step<>(SB), Y2, Y3
	VSUBPD       Y3, Y0, Y8                     // t
	VADDPD       magic<>(SB), Y2, Y2
	VPAND        mantissa<>(SB), Y2, Y2
	GATHER(floatTables_expHigh(R8)(Y2*8), Y9)
	GATHER(floatTables_expLow(R8)(Y2*8), Y10)

	VMOVUPD      over5040<>(SB), Y3
	VFMADD213PD  over720<>(SB), Y8, Y3
	VFMADD213PD  over120<>(SB), Y8, Y3
	VFMADD213PD  over24<>(SB), Y8, Y3
	VFMADD213PD  over6<>(SB), Y8, Y3
	VFMADD213PD  over2<>(SB), Y8, Y3
	VMULPD       Y8, Y8, Y2
	VMULPD       Y2, Y3, Y3
	VADDPD       Y8, Y11, Y2
	VADDPD       Y3, Y2, Y2                     // about e^t
	VFMADD231PD  Y1, Y2, Y3                     // e^(t + Y1) - 1 - t
	VMOVUPD      Y9, Y0
	VFMADD231PD  Y8, Y9, Y0
	VSUBPD       Y0, Y9, Y1
	VFMADD231PD  Y8, Y9, Y1                     // what that sum has lost
	VFMADD231PD  Y10, Y2, Y1
	VFMADD231PD  Y3, Y9, Y1
	VMOVUPD      least<>(SB), Y2
	VMOVUPD      expLimit<>(SB), Y3
	DIGITS
	REPEAT
