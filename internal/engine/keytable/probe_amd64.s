#include "go_asm.h"
#include "textflag.h"

// These are the loops of probe.go, in the same steps but half the instructions: the compiler runs out of
// registers there, and checks bounds. BenchmarkInsert times them.

// func hashShortKeys(probes []probe, data []byte, keys []scan.Span, seed *packedKey, index []uint32) bool
TEXT ·hashShortKeys(SB), NOSPLIT, $0-105
	MOVQ  probes_base+0(FP), DI
	MOVQ  data_base+24(FP), R8
	MOVQ  keys_base+48(FP), SI
	MOVQ  keys_len+56(FP), CX
	MOVQ  seed+72(FP), R9
	MOVQ  index_base+80(FP), R10
	MOVQ  index_len+88(FP), R11
	DECQ  R11
	LEAQ  ·keyMasks(SB), R12
	XORL  R13, R13                // the longest key
	TESTQ CX, CX
	JZ    done

next:
	MOVQ    0(SI), R14
	MOVQ    8(SI), BX
	SUBQ    R14, BX               // the length
	CMPQ    BX, R13
	CMOVQGT BX, R13
	ANDL    $31, BX
	LEAQ    (BX)(BX*2), R15
	SHLQ    $const_lengthShift, BX

	MOVQ 0(R8)(R14*1), AX
	MOVQ 8(R8)(R14*1), DX
	MOVQ 16(R8)(R14*1), R14
	ANDQ packedKey_a(R12)(R15*8), AX
	ANDQ packedKey_b(R12)(R15*8), DX
	ANDQ packedKey_c(R12)(R15*8), R14
	ORQ  R14, BX
	MOVQ AX, packedKey_a(DI)
	MOVQ DX, packedKey_b(DI)
	MOVQ BX, packedKey_c(DI)

	XORQ packedKey_a(R9), AX
	XORQ packedKey_b(R9), DX
	XORQ packedKey_c(R9), BX
	MULQ DX
	XORQ packedKey_a(R9), AX
	XORQ DX, AX
	MULQ BX
	XORQ DX, AX
	MOVQ AX, probe_hash(DI)

	ANDL       R11, AX
	PREFETCHT0 (R10)(AX*4)

	ADDQ $16, SI
	ADDQ $probe__size, DI
	DECQ CX
	JNZ  next

done:
	CMPQ  R13, $const_maxPacked
	SETLE ret+104(FP)
	RET

#define AHEAD 16 // how many probes early an entry is fetched

// func lookUp(numbers []uint32, probes []probe, t *view, add bool) bool
TEXT ·lookUp(SB), NOSPLIT, $8-65
	MOVQ  numbers_base+0(FP), DI
	MOVQ  probes_base+24(FP), SI
	MOVQ  probes_len+32(FP), CX
	MOVQ  t+48(FP), AX
	MOVQ  view_index(AX), R10
	MOVQ  (view_index+8)(AX), R11
	MOVQ  view_entries(AX), R12
	MOVQ  (view_blank+8)(AX), R13
	MOVB  $1, ret+64(FP)
	SHLQ  $3, R13                  // the bytes of an entry
	DECQ  R11                      // the mask for a slot or a number
	MOVL  R11, R14
	NOTL  R14                      // the mask for the hash in a slot
	TESTQ CX, CX
	JZ    done

	// Entries are fetched ahead while more than so many probes are left, which in a small table is never.
	MOVQ    $AHEAD, BX
	CMPQ    view_count(AX), $const_cachedKeys
	CMOVQLE CX, BX
	MOVQ    BX, last-8(SP)

next:
	CMPQ CX, last-8(SP)
	JLE  search

	// The likely entry is that of the first or second slot, whichever has the same bits of the hash.
	MOVL    (AHEAD*probe__size+probe_hash)(SI), AX
	MOVL    (AHEAD*probe__size+probe_hash+4)(SI), R8
	LEAL    1(AX), DX
	ANDL    R14, R8
	ANDL    R11, AX
	ANDL    R11, DX
	MOVL    (R10)(AX*4), AX
	MOVL    (R10)(DX*4), DX
	XORL    R8, AX
	XORL    R8, DX
	CMPL    DX, AX
	CMOVLCS DX, AX
	MOVL    $1, DX
	CMPL    AX, R11
	CMOVLHI DX, AX
	IMULQ   R13, AX
	ADDQ    R12, AX
	PREFETCHT0 -1(AX)
	SUBQ    R13, AX
	PREFETCHT0 (AX)

search:
	MOVL probe_hash(SI), AX
	MOVL (probe_hash+4)(SI), R8
	ANDL R14, R8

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
	MOVQ packedKey_c(SI), R9
	XORQ 0(R12)(BX*1), R15
	XORQ 8(R12)(BX*1), DX
	XORQ 16(R12)(BX*1), R9
	ORQ  R15, DX
	ORQ  R9, DX
	JNZ  slot

advance:
	ADDQ $probe__size, SI
	ADDQ $4, DI
	DECQ CX
	JNZ  next

done:
	RET

absent:
	CMPB add+56(FP), $0
	JNE  insert
	MOVL $-1, (DI)
	MOVB $0, ret+64(FP)
	JMP  advance

insert:
	MOVQ t+48(FP), R9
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
	MOVQ   view_blank(R9), R9
	MOVL   $packedKey__size, AX

cell:
	CMPQ AX, R13
	JAE  advance
	MOVQ (R9)(AX*1), DX
	MOVQ DX, (BX)(AX*1)
	ADDQ $8, AX
	JMP  cell

// func recall(numbers []uint32, data []byte, keys []scan.Span, t *view) bool
TEXT ·recall(SB), NOSPLIT, $8-81
	MOVQ  numbers_base+0(FP), DI
	MOVQ  data_base+24(FP), R8
	MOVQ  keys_base+48(FP), SI
	MOVQ  keys_len+56(FP), CX
	MOVQ  t+72(FP), AX
	MOVQ  view_index(AX), R10
	MOVQ  (view_index+8)(AX), R11
	MOVQ  view_entries(AX), R9
	MOVQ  (view_blank+8)(AX), BX
	MOVQ  BX, width-8(SP)
	DECQ  R11
	LEAQ  ·keyMasks(SB), R12
	TESTQ CX, CX
	JZ    done
	PCALIGN $32                    // so that no jump crosses such a boundary, which Skylake punishes

next:
	MOVQ 0(SI), AX
	MOVQ 8(SI), BX
	SUBQ AX, BX
	CMPQ BX, $const_maxPacked
	JA   fail
	LEAQ (BX)(BX*2), DX
	SHLQ $const_lengthShift, BX
	MOVQ 0(R8)(AX*1), R13
	MOVQ 8(R8)(AX*1), R14
	MOVQ 16(R8)(AX*1), R15
	ANDQ packedKey_a(R12)(DX*8), R13
	ANDQ packedKey_b(R12)(DX*8), R14
	ANDQ packedKey_c(R12)(DX*8), R15
	ORQ  BX, R15

	MOVQ ·seed+packedKey_a(SB), AX
	MOVQ ·seed+packedKey_b(SB), DX
	MOVQ ·seed+packedKey_c(SB), BX
	XORQ R13, AX
	XORQ R14, DX
	XORQ R15, BX
	MULQ DX
	XORQ ·seed+packedKey_a(SB), AX
	XORQ DX, AX
	MULQ BX
	XORL DX, AX

slot:
	ANDL  R11, AX
	MOVL  (R10)(AX*4), BX
	INCL  AX
	ANDL  R11, BX
	SUBL  $1, BX
	JCS   fail
	MOVL  BX, (DI)
	IMULQ width-8(SP), BX
	CMPQ  R13, 0(R9)(BX*8)
	JNE   slot
	CMPQ  R14, 8(R9)(BX*8)
	JNE   slot
	CMPQ  R15, 16(R9)(BX*8)
	JNE   slot

	ADDQ $16, SI
	ADDQ $4, DI
	DECQ CX
	JNZ  next

done:
	MOVB $1, ret+80(FP)
	RET

fail:
	MOVB $0, ret+80(FP)
	RET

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

// func scatterShort(numbers []uint32, data []byte, keys []scan.Span, factors *packedKey, shift uint) bool
TEXT ·scatterShort(SB), NOSPLIT, $0-89
	MOVQ  numbers_base+0(FP), DI
	MOVQ  data_base+24(FP), R8
	MOVQ  keys_base+48(FP), SI
	MOVQ  keys_len+56(FP), R10
	MOVQ  factors+72(FP), R9
	MOVQ  shift+80(FP), CX
	LEAQ  ·keyMasks(SB), R12
	LEAQ  (DI)(R10*4), R11
	MOVB  $1, ret+88(FP)
	TESTQ R10, R10
	JZ    done

next:
	MOVQ  0(SI), R14
	MOVQ  8(SI), BX
	SUBQ  R14, BX
	CMPQ  BX, $const_maxPacked
	JA    long
	LEAQ  (BX)(BX*2), BX
	MOVQ  0(R8)(R14*1), AX
	MOVQ  8(R8)(R14*1), DX
	MOVQ  16(R8)(R14*1), R14
	ANDQ  packedKey_a(R12)(BX*8), AX
	ANDQ  packedKey_b(R12)(BX*8), DX
	ANDQ  packedKey_c(R12)(BX*8), R14
	IMULQ packedKey_a(R9), AX
	IMULQ packedKey_b(R9), DX
	IMULQ packedKey_c(R9), R14
	ADDQ  DX, AX
	ADDQ  R14, AX
	SHRQ  CX, AX
	MOVL  AX, (DI)

advance:
	ADDQ $16, SI
	ADDQ $4, DI
	CMPQ DI, R11
	JB   next

done:
	RET

long:
	MOVB $0, ret+88(FP)
	JMP  advance
