#include "go_asm.h"
#include "textflag.h"

// These are the loops of probe.go, in the same steps.

#define KEY_WORDS Y15 // the top bits of the three words of a key
#define SEED      Y14

// PACK stores the probe of one of four keys, and leaves the products of its halves in y. A long key counts as empty.
#define PACK(i, y, long, back) \
	MOVQ       (16*i)(SI), AX               \
	MOVQ       (16*i+8)(SI), BX             \
	SUBQ       AX, BX                       \
	CMPQ       BX, $const_maxPacked         \
	JA         long                         \
back:                                       \
	SHLL       $6, BX                       \
	VPMASKMOVQ (R8)(AX*1), KEY_WORDS, y     \
	VPAND      shape_keep(R9)(BX*1), y, y   \
	VPOR       shape_length(R9)(BX*1), y, y \
	VMOVDQU    y, (probe__size*i)(DI)       \
	VPXOR      SEED, y, y                   \
	VPSRLQ     $32, y, Y4                   \
	VPMULUDQ   Y4, y, y

#define LONG(long, back) \
long:                   \
	XORL BX, BX         \
	MOVB $0, ret+96(FP) \
	JMP  back

// func hashAVX2(probes []probe, hashes []uint64, data []byte, keys []scan.Span) bool
TEXT ·hashAVX2(SB), NOSPLIT, $0-97
	MOVQ    probes_base+0(FP), DI
	MOVQ    hashes_base+24(FP), DX
	MOVQ    data_base+48(FP), R8
	MOVQ    keys_base+72(FP), SI
	MOVQ    keys_len+80(FP), CX
	LEAQ    ·shapes(SB), R9
	MOVB    $1, ret+96(FP)
	VMOVDQU ·seed(SB), SEED
	VMOVDQU (const_maxPacked*shape__size+shape_keep)(R9), KEY_WORDS
	VPSLLQ  $8, KEY_WORDS, KEY_WORDS
	PCALIGN $64

next:
	PACK(0, Y0, long0, back0)
	PACK(1, Y1, long1, back1)
	PACK(2, Y2, long2, back2)
	PACK(3, Y3, long3, back3)

	// The sum of each vector goes to one word of Y0.
	VPUNPCKLQDQ Y1, Y0, Y4
	VPUNPCKHQDQ Y1, Y0, Y0
	VPADDQ      Y4, Y0, Y0
	VPUNPCKLQDQ Y3, Y2, Y4
	VPUNPCKHQDQ Y3, Y2, Y2
	VPADDQ      Y4, Y2, Y2
	VPERM2I128  $0x21, Y2, Y0, Y4
	VPBLENDD    $0xf0, Y2, Y0, Y0
	VPADDQ      Y4, Y0, Y0
	VMOVDQU     Y0, (DX)

	ADDQ $(const_lanes*16), SI
	ADDQ $(const_lanes*probe__size), DI
	ADDQ $(const_lanes*8), DX
	SUBQ $const_lanes, CX
	JNZ  next

	MOVQ hashes_base+24(FP), DI

spread:
	VMOVDQU  (DI), Y0
	VPSHUFD  $0xb1, Y0, Y1
	VPMULUDQ Y1, Y0, Y0
	VPADDQ   Y1, Y0, Y0
	VPSRLQ   $32, Y0, Y1
	VPXOR    Y1, Y0, Y0
	VMOVDQU  Y0, (DI)
	ADDQ     $(const_lanes*8), DI
	CMPQ     DI, DX
	JB       spread

	VZEROUPPER
	RET

	LONG(long0, back0)
	LONG(long1, back1)
	LONG(long2, back2)
	LONG(long3, back3)

#define AHEAD 96 // how many keys early a slot or an entry is fetched, in a large table

// PLAN_FETCHES sets R8 to how many of R13 keys are fetched before the loop, and R15 to the key from which the loop fetches no more.
#define PLAN_FETCHES \
	XORL    CX, CX                            \
	XORL    R15, R15                          \
	CMPQ    view_count(R9), $const_cachedKeys \
	JLE     start                             \
	MOVL    $AHEAD, R8                        \
	CMPQ    R13, R8                           \
	CMOVQLT R13, R8                           \
	LEAQ    -AHEAD(R13), R15

#define FETCH_SLOT(i) \
	MOVL       (8*(i))(SI)(CX*8), AX \
	ANDL       R11, AX               \
	PREFETCHT0 (R10)(AX*4)

#define FETCH_SLOTS(i) FETCH_SLOT(i); FETCH_SLOT(i+1); FETCH_SLOT(i+2); FETCH_SLOT(i+3)

#define FETCH_ENTRY(i) \
	MOVL       (4*(i))(DI)(CX*4), AX \
	IMULQ      R12, AX               \
	PREFETCHT0 (R11)(AX*8)           \
	PREFETCHT0 (R14)(AX*8)

#define FETCH_ENTRIES(i) FETCH_ENTRY(i); FETCH_ENTRY(i+1); FETCH_ENTRY(i+2); FETCH_ENTRY(i+3)

// SLOT sets to the first of the slots that are looked at for one of four keys.
#define SLOT(i, to) \
	MOVL    (8*i)(SI)(CX*8), to \
	ANDL    R11, to             \
	CMPL    to, R12             \
	CMOVLHI R12, to

// func guessAVX2(b *Batch, t *view)
TEXT ·guessAVX2(SB), NOSPLIT, $0-16
	MOVQ         b+0(FP), R8
	MOVQ         t+8(FP), R9
	MOVQ         Batch_hashes(R8), SI
	MOVQ         (Batch_hashes+8)(R8), R13
	MOVQ         Batch_numbers(R8), DI
	MOVQ         view_index(R9), R10
	MOVQ         (view_index+8)(R9), R11
	LEAQ         -const_lanes(R11), R12
	DECQ         R11                       // the mask for a slot or a number
	VMOVQ        R11, X13
	VPBROADCASTD X13, Y13
	VPCMPEQD     Y12, Y12, Y12             // -1
	VPBROADCASTD view_count(R9), X11
	VPADDD       X12, X11, X11             // the last number
	ADDQ         $(const_mostAtOnce-1), R13 // compareAVX2 wants numbers for so many
	ANDQ         $-const_mostAtOnce, R13
	PLAN_FETCHES

first:
	FETCH_SLOTS(0)
	ADDQ $const_lanes, CX
	CMPQ CX, R8
	JLT  first

start:
	XORL    CX, CX
	PCALIGN $64

slots:
	CMPQ CX, R15
	JGE  fetched
	FETCH_SLOTS(AHEAD)

fetched:
	SLOT(0, AX)
	SLOT(1, BX)
	SLOT(2, DX)
	SLOT(3, R14)
	VMOVDQU      (R10)(AX*4), X0
	VMOVDQU      (R10)(BX*4), X1
	VINSERTI128  $1, (R10)(DX*4), Y0, Y0
	VINSERTI128  $1, (R10)(R14*4), Y1, Y1
	VPANDN       (SI)(CX*8), Y13, Y2
	VPSHUFD      $0x55, Y2, Y3
	VPSHUFD      $0xff, Y2, Y2
	VPXOR        Y3, Y0, Y0
	VPXOR        Y2, Y1, Y1
	VPUNPCKLDQ   Y1, Y0, Y2
	VPUNPCKHDQ   Y1, Y0, Y0
	VPMINUD      Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPUNPCKLQDQ  X1, X0, X2
	VPUNPCKHQDQ  X1, X0, X0
	VPMINUD      X2, X0, X0
	VPADDD       X12, X0, X0
	VPMINUD      X11, X0, X0
	VMOVDQU      X0, (DI)(CX*4)
	ADDQ         $const_lanes, CX
	CMPQ         CX, R13
	JB           slots

	VZEROUPPER
	RET

// EQUAL compares one of eight probes with the entry of its number, and one more word.
#define EQUAL(i, y) \
	MOVL     (4*i)(DI)(CX*4), AX          \
	IMULQ    R12, AX                  \
	VMOVDQU  (probe__size*i)(SI), y   \
	VPCMPEQQ (R11)(AX*8), y, y

// FOUR leaves two bytes for each word of four keys in y: those of the first two words in its lower half.
#define FOUR(first, y) \
	EQUAL(first, y)       \
	EQUAL((first+1), Y2)  \
	EQUAL((first+2), Y3)  \
	EQUAL((first+3), Y4)  \
	VPACKSSWB Y2, y, y    \
	VPACKSSWB Y4, Y3, Y3  \
	VPACKSSWB Y3, y, y

// func compareAVX2(b *Batch, t *view)
TEXT ·compareAVX2(SB), NOSPLIT, $0-16
	MOVQ     b+0(FP), R8
	MOVQ     t+8(FP), R9
	MOVQ     Batch_numbers(R8), DI
	MOVQ     Batch_probes(R8), SI
	MOVQ     (Batch_probes+8)(R8), R13
	MOVQ     Batch_missed(R8), R10
	MOVQ     view_entries(R9), R11
	MOVQ     (view_blank+8)(R9), R12
	LEAQ     -1(R11)(R12*8), R14      // the last byte of the first entry
	VPCMPEQD Y15, Y15, Y15
	VPSLLD   $16, Y15, Y14            // the fourth words
	PLAN_FETCHES

first:
	FETCH_ENTRIES(0)
	ADDQ $const_lanes, CX
	CMPQ CX, R8
	JLT  first

start:
	XORL    CX, CX
	PCALIGN $64

next:
	CMPQ CX, R15
	JGE  fetched
	FETCH_ENTRIES(AHEAD)
	FETCH_ENTRIES(AHEAD+4)

fetched:
	FOUR(0, Y0)
	FOUR(4, Y1)
	VPERM2I128  $0x31, Y1, Y0, Y2
	VINSERTI128 $1, X1, Y0, Y0
	VPOR        Y14, Y2, Y2
	VPAND       Y2, Y0, Y0
	VPCMPEQD    Y15, Y0, Y0
	VMOVMSKPS   Y0, AX
	NOTL        AX
	MOVB        AX, (R10)
	INCQ        R10
	ADDQ        $(const_mostAtOnce*probe__size), SI
	ADDQ        $const_mostAtOnce, CX
	CMPQ        CX, R13
	JB          next

	VZEROUPPER
	RET

// func settle(b *Batch, t *view, add bool)
TEXT ·settle(SB), NOSPLIT, $8-17
	MOVQ b+0(FP), R14
	MOVQ t+8(FP), R9
	MOVQ $-1, word-8(SP)
	MOVQ view_index(R9), R10
	MOVQ (view_index+8)(R9), R11
	MOVQ view_entries(R9), R12
	MOVQ (view_blank+8)(R9), R13
	SHLQ $3, R13                   // the bytes of an entry
	DECQ R11                       // the mask for a slot or a number

word:
	MOVQ word-8(SP), AX
	INCQ AX
	MOVQ AX, word-8(SP)
	CMPQ AX, (Batch_missed+8)(R14)
	JAE  done
	MOVQ Batch_missed(R14), CX
	MOVQ (CX)(AX*8), CX

next:
	TESTQ  CX, CX
	JZ     word
	TZCNTQ CX, SI                  // which older processors take for BSF
	LEAQ   -1(CX), AX
	ANDQ   AX, CX
	MOVQ   word-8(SP), AX
	SHLQ   $6, AX
	ADDQ   AX, SI

	MOVQ Batch_hashes(R14), DX
	MOVQ Batch_numbers(R14), DI
	MOVL (DX)(SI*8), AX
	MOVL 4(DX)(SI*8), R8
	LEAQ (DI)(SI*4), DI
	SHLQ $5, SI
	ADDQ Batch_probes(R14), SI
	ORL  R11, R8
	XORL R11, R8                   // the hash in a slot

slot:
	ANDL  R11, AX
	MOVL  (R10)(AX*4), BX
	TESTL BX, BX
	JZ    absent
	INCL  AX
	XORL  R8, BX
	DECL  BX
	CMPL  BX, R11
	JAE   slot
	MOVL  BX, (DI)
	IMULQ R13, BX

	MOVQ packedKey_a(SI), R15
	MOVQ packedKey_b(SI), DX
	XORQ 0(R12)(BX*1), R15
	XORQ 8(R12)(BX*1), DX
	ORQ  R15, DX
	MOVQ packedKey_c(SI), R15
	XORQ 16(R12)(BX*1), R15
	ORQ  R15, DX
	JNZ  slot
	JMP  next

done:
	RET

absent:
	CMPB add+16(FP), $0
	JNE  insert
	MOVL $-1, (DI)
	JMP  next

insert:
	MOVQ view_count(R9), BX
	LEAQ 1(BX), DX
	MOVL BX, (DI)
	MOVQ DX, view_count(R9)
	ORL  R8, DX
	MOVL DX, (R10)(AX*4)

	IMULQ  R13, BX
	ADDQ   R12, BX
	MOVUPS packedKey_a(SI), X0
	MOVQ   packedKey_c(SI), DX
	MOVUPS X0, (BX)
	MOVQ   DX, 16(BX)
	MOVQ   view_blank(R9), SI
	MOVL   $packedKey__size, AX

cell:
	CMPQ AX, R13
	JAE  next
	MOVQ (SI)(AX*1), DX
	MOVQ DX, (BX)(AX*1)
	ADDQ $8, AX
	JMP  cell

// func prefetch(array unsafe.Pointer, length int, elements []uint32, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-48
	MOVQ  array+0(FP), DI
	MOVQ  elements_base+16(FP), SI
	MOVQ  elements_len+24(FP), CX
	MOVQ  size+40(FP), DX
	TESTQ CX, CX
	JZ    done

next:
	MOVL       (SI), AX
	IMULQ      DX, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNZ        next

done:
	RET
