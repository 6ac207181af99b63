#include "go_asm.h"
#include "textflag.h"

// The loops that every row of a batch passes through. BenchmarkTable and BenchmarkRuns time them.

#define SCALE     Y15 // the bits of a decimal.Small that hold its scale
#define ADDEND    Y14 // in the lanes of sums, the other bits
#define SUM_SIGN  Y13 // and the sign bit
#define EXTREME   Y12 // all bits, in the other lanes
#define MAXIMUM   Y11

// FOLD folds the inputs in Y1 into the cells in Y0, or leaves the loop.
#define FOLD \
	VPXOR     Y0, Y1, Y2       \
	VPAND     ADDEND, Y1, Y3   \
	VPADDQ    Y0, Y3, Y3       \ // the sums, and the extrema so far
	VPXOR     Y0, Y3, Y4       \
	VPANDN    Y4, Y2, Y4       \ // a sum has overflowed if its sign is that of neither part
	VPAND     SUM_SIGN, Y4, Y4 \
	VPAND     SCALE, Y2, Y2    \
	VPOR      Y4, Y2, Y2       \
	VPTEST    Y2, Y2           \
	JNZ       done             \
	VPCMPGTQ  Y1, Y0, Y4       \
	VPXOR     MAXIMUM, Y4, Y4  \
	VPAND     EXTREME, Y4, Y4  \
	VBLENDVPD Y4, Y1, Y3, Y0

// func foldAVX2(words []decimal.Small, stride int, targets []uint32, inputs [][]decimal.Small, lanes []lane) int
TEXT ·foldAVX2(SB), NOSPLIT, $0-112
	MOVQ words_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ targets_base+32(FP), SI
	MOVQ targets_len+40(FP), BX
	MOVQ inputs_base+56(FP), AX
	MOVQ lanes_base+80(FP), R12
	MOVQ lanes_len+88(FP), R13
	MOVQ 0(AX), R8
	MOVQ 24(AX), R9

	VMOVDQU (R12), X0
	CMPQ    R13, $2
	JEQ     masks
	VMOVDQU (R12), Y0
	MOVQ    48(AX), R10
	MOVQ    72(AX), R11

masks:
	VPXOR    Y1, Y1, Y1
	VPCMPEQQ Y2, Y2, Y2
	VPSRLQ   $59, Y2, SCALE
	VPCMPGTQ Y1, Y0, MAXIMUM
	VPCMPEQQ Y1, Y0, Y0
	VPXOR    Y2, Y0, EXTREME
	VPANDN   Y0, SCALE, ADDEND
	VPSLLQ   $63, Y0, SUM_SIGN

	XORL  CX, CX
	TESTQ BX, BX
	JZ    done
	CMPQ  R13, $2
	JEQ   two

four:
	MOVL        (SI)(CX*4), AX
	IMULQ       DX, AX
	VMOVQ       (R8)(CX*8), X1
	VMOVHPS     (R9)(CX*8), X1, X1
	VMOVQ       (R10)(CX*8), X2
	VMOVHPS     (R11)(CX*8), X2, X2
	VINSERTI128 $1, X2, Y1, Y1
	VMOVDQU     (DI)(AX*8), Y0
	FOLD
	VMOVDQU     Y0, (DI)(AX*8)
	INCQ        CX
	CMPQ        CX, BX
	JB          four
	JMP         done

two:
	MOVL    (SI)(CX*4), AX
	IMULQ   DX, AX
	VMOVQ   (R8)(CX*8), X1
	VMOVHPS (R9)(CX*8), X1, X1
	VMOVDQU (DI)(AX*8), X0
	FOLD
	VMOVDQU X0, (DI)(AX*8)
	INCQ    CX
	CMPQ    CX, BX
	JB      two

done:
	VZEROUPPER
	MOVQ CX, ret+104(FP)
	RET

// func foldOneSum(words []decimal.Small, stride int, targets []uint32, inputs []decimal.Small) int
TEXT ·foldOneSum(SB), NOSPLIT, $0-88
	MOVQ  words_base+0(FP), DI
	MOVQ  stride+24(FP), R9
	MOVQ  targets_base+32(FP), SI
	MOVQ  targets_len+40(FP), R10
	MOVQ  inputs_base+56(FP), R8
	XORL  CX, CX
	TESTQ R10, R10
	JZ    done
	PCALIGN $32

next:
	MOVL  (SI)(CX*4), AX
	IMULQ R9, AX
	MOVQ  (DI)(AX*8), DX
	MOVL  DX, BX
	ANDL  $31, BX
	XORQ  (R8)(CX*8), BX // the input without its scale, if that is the cell's
	TESTB $31, BX
	JNZ   done
	ADDQ  BX, DX
	JOS   done
	MOVQ  DX, (DI)(AX*8)
	INCQ  CX
	CMPQ  CX, R10
	JB    next

done:
	MOVQ CX, ret+80(FP)
	RET

// func numberRunsAVX2(targets, starts []uint32, data []byte, keys []scan.Span) uint32
//
// It does not branch on a change, which would be mispredicted for each of many small groups.
TEXT ·numberRunsAVX2(SB), NOSPLIT, $0-100
	MOVQ    targets_base+0(FP), DI
	MOVQ    starts_base+24(FP), R10
	MOVQ    data_base+48(FP), R8
	MOVQ    keys_base+72(FP), SI
	MOVQ    keys_len+80(FP), R11
	MOVL    (DI), R12               // the run
	MOVQ    0(SI), AX
	MOVQ    8(SI), R9
	SUBQ    AX, R9                  // the length of the key before, whose first bytes are in Y0
	VMOVDQU (R8)(AX*1), Y0
	MOVL    $1, CX
	PCALIGN $32

next:
	ADDQ      $16, SI
	MOVQ      0(SI), AX
	MOVQ      8(SI), BX
	SUBQ      AX, BX
	VPCMPEQB  (R8)(AX*1), Y0, Y1
	VMOVDQU   (R8)(AX*1), Y0
	VPMOVMSKB Y1, DX
	NOTL      DX                    // a bit for each byte that differs
	XORQ      BX, R9
	CMPQ      BX, $const_runSlack
	JA        long
	BZHIL     BX, DX, DX
	ORQ       R9, DX

compared:
	MOVL CX, (R10)(R12*4)
	NEGQ DX
	ADCL $0, R12
	MOVL R12, (DI)(CX*4)
	MOVQ BX, R9
	INCQ CX
	CMPQ CX, R11
	JB   next

	VZEROUPPER
	MOVL R12, ret+96(FP)
	RET

	// The rest of a long key is compared from its end, so that nothing past it is read.
long:
	ORQ  R9, DX
	JNZ  compared
	MOVQ -16(SI), R9
	ADDQ R8, R9
	ADDQ R8, AX
	LEAQ -const_runSlack(BX), R13

rest:
	VMOVDQU   (AX)(R13*1), Y1
	VPCMPEQB  (R9)(R13*1), Y1, Y1
	VPMOVMSKB Y1, DX
	INCL      DX
	JNZ       compared
	SUBQ      $const_runSlack, R13
	JG        rest
	JMP       compared

// func traceAVX2(dst, data []byte, keys []scan.Span) (done, size, bytesAny, bytesAll, lengthAny, lengthAll int)
//
// Each step from a key to the next gives a number for each order, which is negative if the step goes down in that order.
// The results are the OR and the AND of those numbers.
TEXT ·traceAVX2(SB), NOSPLIT, $0-120
	MOVQ    dst_base+0(FP), DI
	MOVQ    data_base+24(FP), R8
	MOVQ    keys_base+48(FP), SI
	MOVQ    keys_len+56(FP), R11
	SHLQ    $4, R11
	ADDQ    SI, R11
	XORL    R10, R10
	MOVQ    $-1, R12
	XORL    R13, R13
	MOVQ    $-1, R14
	MOVQ    0(SI), AX
	MOVQ    8(SI), R9
	SUBQ    AX, R9              // the length of the key that is in Y0, and not yet stored
	CMPQ    R9, $const_runSlack
	JA      done
	VMOVDQU (R8)(AX*1), Y0
	PCALIGN $32

next:
	ADDQ    $16, SI
	CMPQ    SI, R11
	JAE     last
	MOVQ    0(SI), AX
	MOVQ    8(SI), BX
	SUBQ    AX, BX
	CMPQ    BX, $const_runSlack
	JA      last
	VMOVDQU (R8)(AX*1), Y1
	MOVB    R9, (DI)
	VMOVDQU Y0, 1(DI)
	LEAQ    1(DI)(R9*1), DI

	VPCMPEQB  Y0, Y1, Y2
	VPMAXUB   Y0, Y1, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPMOVMSKB Y2, DX
	VPMOVMSKB Y3, CX     // a bit for each byte that has not risen
	VMOVDQA   Y1, Y0
	NOTL      DX
	BZHIL     R9, DX, DX
	MOVQ      BX, AX
	SUBQ      R9, AX     // the growth
	BZHIL     BX, DX, DX
	MOVQ      BX, R9
	BLSIL     DX, BX     // the first byte that differs
	ANDL      BX, CX
	NEGQ      CX
	TESTL     DX, DX
	CMOVQEQ   AX, CX     // if none does, the shorter key is the lower
	SARQ      $63, CX
	LEAQ      (CX)(AX*2), AX
	ORQ       CX, R10
	ANDQ      CX, R12
	ORQ       AX, R13
	ANDQ      AX, R14
	JMP       next

last:
	MOVB    R9, (DI)
	VMOVDQU Y0, 1(DI)
	LEAQ    1(DI)(R9*1), DI

done:
	SUBQ keys_base+48(FP), SI
	SHRQ $4, SI
	SUBQ dst_base+0(FP), DI
	MOVQ SI, done+72(FP)
	MOVQ DI, size+80(FP)
	MOVQ R10, bytesAny+88(FP)
	MOVQ R12, bytesAll+96(FP)
	MOVQ R13, lengthAny+104(FP)
	MOVQ R14, lengthAll+112(FP)
	VZEROUPPER
	RET

// The 32 bytes that start n before the middle are a mask of n bytes.
DATA  prefix<>+0(SB)/8, $-1
DATA  prefix<>+8(SB)/8, $-1
DATA  prefix<>+16(SB)/8, $-1
DATA  prefix<>+24(SB)/8, $-1
GLOBL prefix<>(SB), RODATA|NOPTR, $64

// func copyKeysAVX2(dst *byte, keys []scan.Span, data *byte, bounds *uint32, stride, fields int, least, most *[runSlack]byte) bool
TEXT ·copyKeysAVX2(SB), NOSPLIT, $0-81
	MOVQ         dst+0(FP), R8
	MOVQ         keys_base+8(FP), DI
	MOVQ         keys_len+16(FP), CX
	MOVQ         data+32(FP), R9
	MOVQ         bounds+40(FP), SI
	MOVQ         stride+48(FP), R10
	MOVQ         fields+56(FP), R11
	LEAQ         prefix<>(SB), R12
	MOVL         4(SI), AX
	VPBROADCASTB (R9)(AX*1), Y5      // the separator
	VPXOR        Y6, Y6, Y6          // the highest bytes
	VPXOR        Y7, Y7, Y7          // and the lowest, inverted
	XORL         DX, DX
	MOVB         $0, ret+80(FP)
	PCALIGN      $32

next:
	MOVL     (SI), AX
	INCL     AX
	LEAL     const_runSlack(AX), BX
	SUBL     (SI)(R11*4), BX        // the bytes that the key leaves free
	JCS      done
	VMOVDQU  (R9)(AX*1), Y0
	VPCMPEQB Y5, Y0, Y1
	VPANDN   (R12)(BX*1), Y1, Y1
	VPANDN   Y1, Y0, Y2
	VPAND    Y1, Y0, Y0
	VPMAXUB  Y0, Y6, Y6
	VPMAXUB  Y2, Y7, Y7
	VMOVDQU  Y0, (R8)(DX*1)
	MOVQ     DX, (DI)
	ADDQ     $const_runSlack, DX
	MOVQ     DX, AX
	SUBQ     BX, AX
	MOVQ     AX, 8(DI)
	LEAQ     (SI)(R10*4), SI
	ADDQ     $16, DI
	DECQ     CX
	JNZ      next
	MOVB     $1, ret+80(FP)

done:
	VPCMPEQB Y0, Y0, Y0
	VPXOR    Y0, Y7, Y7
	MOVQ     least+64(FP), AX
	MOVQ     most+72(FP), BX
	VMOVDQU  Y7, (AX)
	VMOVDQU  Y6, (BX)
	VZEROUPPER
	RET

#define AHEAD 64

// func addWhileRoom(pages []byte, tails []tail, groups []uint32, values []decimal.Small, tag byte) int
TEXT ·addWhileRoom(SB), NOSPLIT, $0-112
	MOVQ    pages_base+0(FP), R8
	MOVQ    tails_base+24(FP), R9
	MOVQ    tails_len+32(FP), R10
	MOVQ    groups_base+48(FP), SI
	MOVQ    groups_len+56(FP), R11
	MOVQ    values_base+72(FP), DI
	MOVBLZX tag+96(FP), R12
	ORL     $(8<<8), R12             // and the size
	LEAQ    -AHEAD(R11), R13
	XORL    CX, CX
	PCALIGN $32

next:
	CMPQ       CX, R13
	JGE        last
	MOVL       (4*AHEAD)(SI)(CX*4), AX
	CMPQ       AX, R10
	JAE        note
	LEAQ       (AX)(AX*2), AX
	MOVL       tail_at(R9)(AX*4), AX
	PREFETCHT0 (const_smallNoteSize-1)(R8)(AX*1)

note:
	MOVL (SI)(CX*4), AX
	MOVQ (DI)(CX*8), DX
	CMPQ AX, R10
	JAE  done
	CMPQ DX, $31                    // None
	JEQ  done
	LEAQ (AX)(AX*2), AX
	MOVL tail_at(R9)(AX*4), BX
	ADDL $const_smallNoteSize, BX
	CMPL BX, tail_end(R9)(AX*4)
	JA   done
	MOVL BX, tail_at(R9)(AX*4)
	MOVW R12, -const_smallNoteSize(R8)(BX*1)
	MOVQ DX, -8(R8)(BX*1)
	INCQ CX
	JMP  next

last:
	CMPQ CX, R11
	JLT  note

done:
	MOVQ CX, ret+104(FP)
	RET
