#include "go_asm.h"
#include "textflag.h"

// MASK sets in AX a bit for each of the 64 bytes at SI that equals the byte in Y0 or in Y1.
#define MASK \
	VMOVDQU   (SI), Y2    \
	VMOVDQU   32(SI), Y3  \
	VPCMPEQB  Y0, Y2, Y4  \
	VPCMPEQB  Y1, Y2, Y2  \
	VPCMPEQB  Y0, Y3, Y5  \
	VPCMPEQB  Y1, Y3, Y3  \
	VPOR      Y4, Y2, Y2  \
	VPOR      Y5, Y3, Y3  \
	VPMOVMSKB Y2, AX      \
	VPMOVMSKB Y3, BX      \
	SHLQ      $32, BX     \
	ORQ       BX, AX

// OFFSETS stores at DI the places of the bits in the lowest byte of AX, plus Y6, and moves all three on.
#define OFFSETS \
	MOVBLZX   AX, BX         \
	SHRQ      $8, AX         \
	VPMOVZXBD (R9)(BX*8), Y2 \
	VPADDD    Y6, Y2, Y2     \
	VMOVDQU   Y2, (DI)       \
	POPCNTL   BX, BX         \
	LEAQ      (DI)(BX*4), DI \
	VPADDD    Y7, Y6, Y6

// func fillMasksAVX2(masks []uint64, data []byte, a, b byte)
TEXT ·fillMasksAVX2(SB), NOSPLIT, $0-50
	MOVQ         masks_base+0(FP), DI
	MOVQ         masks_len+8(FP), CX
	MOVQ         data_base+24(FP), SI
	VPBROADCASTB a+48(FP), Y0
	VPBROADCASTB b+49(FP), Y1
	TESTQ        CX, CX
	JZ           done

next:
	MASK
	MOVQ AX, (DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  next

done:
	VZEROUPPER
	RET

// SPARSE is OFFSETS for two bytes, by the table at R8.
#define SPARSE \
	MOVWLZX   AX, BX         \
	SHRQ      $16, AX        \
	VPMOVZXBD (R8)(BX*8), Y2 \
	VPADDD    Y6, Y2, Y2     \
	VMOVDQU   Y2, (DI)       \
	POPCNTL   BX, BX         \
	LEAQ      (DI)(BX*4), DI \
	VPADDD    Y8, Y6, Y6

// PLACES stores at DI the places of the bits of CX masks, from Y6 on. It takes each from NEXT, in AX.
//
// They are stored eight at a time, needed or not, and the count then decides how many stay. A loop over the bits would
// mispredict its exit for nearly every mask. For the same reason it stays with a denser way once it has needed that.
// The first way is for masks with at most one bit, as the ends of long lines give.
#define PLACES \
	MOVL         $8, AX             \
	VMOVQ        AX, X7             \
	VPBROADCASTD X7, Y7             \
	VPADDD       Y7, Y7, Y8         \
	LEAQ         ·bitPlaces(SB), R9 \
	TESTQ        CX, CX             \
	JZ           done               \
	VMOVD        X6, DX             \
	PCALIGN      $32                \
single:                             \
	NEXT                            \
	POPCNTQ      AX, R10            \
	CMPL         R10, $1            \
	JA           several            \
	TZCNTQ       AX, AX             \
	ADDL         DX, AX             \
	MOVL         AX, (DI)           \
	LEAQ         (DI)(R10*4), DI    \
	ADDL         $64, DX            \
	DECQ         CX                 \
	JNZ          single             \
	JMP          done               \
several:                            \
	VMOVD        DX, X6             \
	VPBROADCASTD X6, Y6             \
	TESTQ        R8, R8             \
	JZ           dense              \
	JMP          apart              \
	PCALIGN      $64                \
sparse:                             \
	NEXT                            \
apart:                              \
	LEAQ         (AX)(AX*1), BX     \
	TESTQ        AX, BX             \
	JNZ          dense              \
	SPARSE                          \
	SPARSE                          \
	SPARSE                          \
	SPARSE                          \
	DECQ         CX                 \
	JNZ          sparse             \
	JMP          done               \
next:                               \
	NEXT                            \
dense:                              \
	OFFSETS                         \
	OFFSETS                         \
	OFFSETS                         \
	OFFSETS                         \
	OFFSETS                         \
	OFFSETS                         \
	OFFSETS                         \
	OFFSETS                         \
	DECQ         CX                 \
	JNZ          next               \
done:

#define NEXT \
	MOVQ (SI), AX \
	ADDQ $8, SI

// func fillPlacesAVX2(room []uint32, masks []uint64, sparse *[1 << 16]uint64, base uint32) int
TEXT ·fillPlacesAVX2(SB), NOSPLIT, $0-72
	MOVQ         room_base+0(FP), DI
	MOVQ         masks_base+24(FP), SI
	MOVQ         masks_len+32(FP), CX
	MOVQ         sparse+48(FP), R8
	MOVL         base+56(FP), AX
	VMOVQ        AX, X6
	VPBROADCASTD X6, Y6
	PLACES
	VZEROUPPER
	SUBQ         room_base+0(FP), DI
	SHRQ         $2, DI
	MOVQ         DI, ret+64(FP)
	RET

#undef NEXT
#define NEXT \
	MASK \
	ADDQ $64, SI

// func fillOffsetsAVX2(room []uint32, data []byte, sparse *[1 << 16]uint64, base uint32, a, b byte) int
TEXT ·fillOffsetsAVX2(SB), NOSPLIT, $0-72
	MOVQ         room_base+0(FP), DI
	MOVQ         data_base+24(FP), SI
	MOVQ         data_len+32(FP), CX
	MOVQ         sparse+48(FP), R8
	MOVL         base+56(FP), AX
	VMOVQ        AX, X6
	VPBROADCASTD X6, Y6
	VPBROADCASTB a+60(FP), Y0
	VPBROADCASTB b+61(FP), Y1
	SHRQ         $6, CX
	PLACES
	VZEROUPPER
	SUBQ         room_base+0(FP), DI
	SHRQ         $2, DI
	MOVQ         DI, ret+64(FP)
	RET

// HALF marks in y the separators and line ends among its 32 bytes, and the latter also in ends. Y10 gathers the quotes, and
// Y11 the lowest of the other bytes.
#define HALF(y, ends) \
	VPCMPEQB Y1, y, ends  \
	VPCMPEQB Y9, y, Y14   \
	VPOR     Y14, Y10, Y10 \
	VPCMPEQB Y0, y, Y14   \
	VPOR     ends, Y14, Y14 \
	VPOR     Y14, y, y    \
	VPMINUB  y, Y11, Y11

#undef NEXT
#define NEXT \
	VMOVDQU   (SI), Y2      \
	VMOVDQU   32(SI), Y3    \
	HALF(Y2, Y4)            \
	VPMOVMSKB Y14, AX       \
	HALF(Y3, Y5)            \
	VPMOVMSKB Y14, BX       \
	VPADDB    Y4, Y5, Y4    \
	VPSUBB    Y4, Y13, Y4   \
	VPSADBW   Y13, Y4, Y4   \
	VPADDQ    Y4, Y12, Y12  \
	SHLQ      $32, BX       \
	ORQ       BX, AX        \
	ADDQ      $64, SI

// func cutAVX2(room []uint32, data []byte, sparse *[1 << 16]uint64, base uint32, sep, end byte, s *Summary) int
TEXT ·cutAVX2(SB), NOSPLIT, $0-80
	MOVQ         room_base+0(FP), DI
	MOVQ         data_base+24(FP), SI
	MOVQ         data_len+32(FP), CX
	MOVQ         sparse+48(FP), R8
	MOVL         base+56(FP), AX
	VMOVQ        AX, X6
	VPBROADCASTD X6, Y6
	VPBROADCASTB sep+60(FP), Y0
	VPBROADCASTB end+61(FP), Y1
	MOVL         $'"', AX
	VMOVQ        AX, X9
	VPBROADCASTB X9, Y9
	VPXOR        Y10, Y10, Y10
	VPCMPEQB     Y11, Y11, Y11
	VPXOR        Y12, Y12, Y12           // the lines
	VPXOR        Y13, Y13, Y13
	SHRQ         $6, CX
	PLACES
	SUBQ         room_base+0(FP), DI
	SHRQ         $2, DI
	MOVQ         DI, ret+72(FP)

	MOVQ         s+64(FP), DI
	VEXTRACTI128 $1, Y12, X2
	VPADDQ       X2, X12, X12
	VMOVQ        X12, AX
	VPEXTRQ      $1, X12, BX
	ADDQ         BX, AX
	ADDQ         AX, Summary_Lines(DI)
	VPTEST       Y10, Y10
	SETNE        AX
	ORB          AX, Summary_Quoted(DI)
	MOVL         $' ', AX
	VMOVQ        AX, X2
	VPBROADCASTB X2, Y2
	VPSUBUSB     Y11, Y2, Y2
	VPTEST       Y2, Y2
	SETEQ        AX
	ANDB         AX, Summary_Printable(DI)
	VZEROUPPER
	RET

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA places<>+16(SB)/8, $0x1716151413121110
DATA places<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA places<>+32(SB)/8, $0x2726252423222120
DATA places<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA places<>+48(SB)/8, $0x3736353433323130
DATA places<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL places<>(SB), RODATA|NOPTR, $64

// func fillOffsetsAVX512(room []uint32, data []byte, base uint32, a, b byte) int
//
// One instruction packs the places of the matching bytes together. They are widened and stored sixteen at a time.
TEXT ·fillOffsetsAVX512(SB), NOSPLIT, $0-64
	MOVQ         room_base+0(FP), DI
	MOVQ         data_base+24(FP), SI
	MOVQ         data_len+32(FP), CX
	MOVL         base+48(FP), AX
	VPBROADCASTD AX, Z5
	VPBROADCASTB a+52(FP), Z0
	VPBROADCASTB b+53(FP), Z1
	VMOVDQU8     places<>(SB), Z4
	MOVL         $64, AX
	VPBROADCASTD AX, Z6
	XORQ         DX, DX
	SHRQ         $6, CX
	JZ           done

next:
	VMOVDQU8    (SI), Z2
	VPCMPEQB    Z0, Z2, K1
	VPCMPEQB    Z1, Z2, K2
	KORQ        K1, K2, K1
	VPCOMPRESSB Z4, K1, Z2
	KMOVQ       K1, R9
	LEAQ        (DI)(DX*4), R10
	POPCNTQ     R9, R9
	ADDQ        R9, DX

sixteen:
	VPMOVZXBD X2, Z3
	VPADDD    Z5, Z3, Z3
	VMOVDQU32 Z3, (R10)
	SUBQ      $16, R9
	JG        more
	VPADDD    Z6, Z5, Z5
	ADDQ      $64, SI
	DECQ      CX
	JNZ       next

done:
	VZEROUPPER
	MOVQ DX, ret+56(FP)
	RET

more:
	VALIGND $4, Z2, Z2, Z2
	ADDQ    $64, R10
	JMP     sixteen

// MASK64 sets in to a bit for each of the 64 bytes at SI that equals the byte in Z0 or in Z1. It moves SI on,
// unless that was the last chunk, at R10.
#define MASK64(to) \
	VMOVDQU8 (SI), Z2    \
	VPCMPEQB Z0, Z2, K1  \
	VPCMPEQB Z1, Z2, K2  \
	KORQ     K1, K2, K1  \
	KMOVQ    K1, to      \
	ADDQ     $64, SI     \
	CMPQ     SI, R10     \
	CMOVQHI  R10, SI

// PLANE adds one binary digit to each of the places in Z3. A plane marks the places that have that digit.
#define PLANE(plane, bit) \
	PEXTQ  AX, plane, BX \
	KMOVW  BX, K3        \
	VPADDD bit, Z3, K3, Z3

#define SPREAD(value, z) \
	MOVL         value, AX \
	VPBROADCASTD AX, z

// func fillOffsetsAVX512BW(room []uint32, data []byte, base uint32, a, b byte) int
//
// The places of a mask's first sixteen bits are put together from their binary digits, with no branch.
//
// Each chunk is loaded two turns ahead. Where loads may not pass a store of unknown address, as in many
// virtual machines, a turn would otherwise wait for the count of the one before it: twice as long.
TEXT ·fillOffsetsAVX512BW(SB), NOSPLIT, $0-64
	MOVQ  room_base+0(FP), DI
	MOVQ  data_base+24(FP), SI
	MOVQ  data_len+32(FP), CX
	ANDQ  $~63, CX
	JZ    done
	LEAQ  -64(SI)(CX*1), R10

	VPBROADCASTB a+52(FP), Z0
	VPBROADCASTB b+53(FP), Z1
	MOVL         base+48(FP), AX
	VPBROADCASTD AX, Z5
	SPREAD($1, Z6)
	SPREAD($2, Z7)
	SPREAD($4, Z8)
	SPREAD($8, Z9)
	SPREAD($16, Z10)
	SPREAD($32, Z11)
	SPREAD($64, Z12)
	MOVQ         $0xaaaaaaaaaaaaaaaa, R11
	MOVQ         $0xcccccccccccccccc, R12
	MOVQ         $0xf0f0f0f0f0f0f0f0, R13
	MOVQ         $0xff00ff00ff00ff00, R14
	MOVQ         $0xffff0000ffff0000, R15
	MOVQ         $0xffffffff00000000, DX
	MASK64(R8)
	MASK64(R9)

next:
	MOVQ R8, AX
	MOVQ R9, R8
	MASK64(R9)

sixteen:
	VMOVDQA32 Z5, Z3
	PLANE(R11, Z6)
	PLANE(R12, Z7)
	PLANE(R13, Z8)
	PLANE(R14, Z9)
	PLANE(R15, Z10)
	PLANE(DX, Z11)
	VMOVDQU32 Z3, (DI)
	POPCNTQ   AX, BX
	CMPQ      BX, $16
	JA        more
	LEAQ      (DI)(BX*4), DI
	VPADDD    Z12, Z5, Z5
	SUBQ      $64, CX
	JNZ       next

done:
	VZEROUPPER
	SUBQ room_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+56(FP)
	RET

more:
	MOVQ  $~0xffff, BX
	PDEPQ AX, BX, AX   // clears the lowest sixteen bits that are set
	ADDQ  $64, DI
	JMP   sixteen
