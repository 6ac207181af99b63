#include "go_asm.h"
#include "textflag.h"

// These are the loops of shard_ranges.go and shard_rows.go, in the same steps. There is at least one cell.

// The 8 bytes that start n before the middle are a mask of n bytes.
DATA  window<>+0(SB)/8, $-1
GLOBL window<>(SB), RODATA|NOPTR, $16

// func firstWords(words []uint64, data []byte, keys []scan.Span)
TEXT ·firstWords(SB), NOSPLIT, $0-72
	MOVQ  words_base+0(FP), DI
	MOVQ  data_base+24(FP), R8
	MOVQ  keys_base+48(FP), SI
	MOVQ  keys_len+56(FP), CX
	LEAQ  window<>(SB), R9
	XORL  R10, R10
	TESTQ CX, CX
	JZ    done

next:
	MOVQ    0(SI), BX
	MOVQ    (R8)(BX*1), AX
	ADDQ    $8, BX
	SUBQ    8(SI), BX
	CMOVQCS R10, BX        // the bytes that the key leaves free
	ANDQ    (R9)(BX*1), AX
	BSWAPQ  AX
	MOVQ    AX, (DI)
	ADDQ    $16, SI
	ADDQ    $8, DI
	DECQ    CX
	JNZ     next

done:
	RET

// func searchRanges(r *ranges, targets []uint32, words []uint64)
TEXT ·searchRanges(SB), NOSPLIT, $0-56
	MOVQ r+0(FP), R8
	MOVQ targets_base+8(FP), DI
	MOVQ words_base+32(FP), SI
	MOVQ words_len+40(FP), R9
	MOVL ranges_reach(R8), R10
	MOVQ R9, CX
	SUBQ $1, CX
	JCS  done

start:
	MOVWLZX 6(SI)(CX*8), AX
	MOVWLZX ranges_start(R8)(AX*2), AX
	MOVL    AX, (DI)(CX*4)
	SUBQ    $1, CX
	JCC     start

step:
	SHRL $1, R10
	JZ   done
	LEAQ (ranges_highest-8)(R8)(R10*8), R11
	LEAQ -1(R9), CX

next:
	MOVL    (DI)(CX*4), AX
	MOVQ    (SI)(CX*8), DX
	LEAL    (AX)(R10*1), BX
	CMPQ    DX, (R11)(AX*8)
	CMOVLHI BX, AX
	MOVL    AX, (DI)(CX*4)
	SUBQ    $1, CX
	JCC     next
	JMP     step

done:
	RET

// func appendRowsLZCNT(pool []byte, tails *[shards]tail, targets []uint32, b *vectors, first int) int
TEXT ·appendRowsLZCNT(SB), NOSPLIT, $16-80
	MOVQ pool_base+0(FP), R8
	MOVQ targets_base+32(FP), R10
	MOVQ b+56(FP), AX
	MOVQ first+64(FP), CX
	MOVQ vectors_data(AX), R11
	MOVQ CX, R12
	SHLQ $4, R12
	ADDQ vectors_keys(AX), R12
	MOVQ (vectors_keys+8)(AX), BX
	MOVQ BX, rows-8(SP)
	MOVQ vectors_inputs(AX), R13
	MOVQ (vectors_inputs+8)(AX), BX
	MOVQ BX, cells-16(SP)
	LEAQ (1+const_slack)(BX)(BX*8), R15 // rowExcess
	LEAQ (BX)(BX*2), BX
	LEAQ (R13)(BX*8), R14               // the end of the inputs
	JMP  test

next:
	MOVQ tails+24(FP), R9
	MOVL (R10)(CX*4), AX
	LEAQ (AX)(AX*2), AX
	LEAQ (R9)(AX*4), R9
	MOVQ 0(R12), SI
	MOVQ 8(R12), BX
	SUBQ SI, BX                         // the key's size
	MOVL tail_at(R9), DI
	LEAQ (DI)(BX*1), AX
	ADDQ R15, AX
	CMPL AX, tail_end(R9)
	JA   done
	ADDQ R11, SI
	LEAQ (R8)(DI*1), DX                 // the sizes
	MOVQ cells-16(SP), DI
	ADDQ DX, DI
	CMPQ BX, $const_slack
	JA   long

	MOVUPS (SI), X0
	MOVQ   16(SI), AX
	MOVUPS X0, 1(DI)
	MOVQ   AX, 17(DI)

copied:
	MOVB BX, (DX)
	LEAQ 1(DI)(BX*1), DI
	MOVQ R13, SI

cell:
	MOVQ   (SI), AX
	MOVQ   (AX)(CX*8), AX
	MOVQ   AX, (DI)
	LEAQ   (AX)(AX*1), BX
	XORQ   BX, AX                       // its top bit is the lowest that can be the sign
	ORQ    $1, AX
	LZCNTQ AX, AX
	MOVL   $71, BX
	SUBL   AX, BX
	SHRL   $3, BX
	INCQ   DX
	MOVB   BX, (DX)
	ADDQ   BX, DI
	ADDQ $24, SI
	CMPQ SI, R14
	JB   cell

	PREFETCHT1 (const_cacheLine+const_slack)(DI)
	SUBQ       R8, DI
	MOVL       DI, tail_at(R9)
	ADDQ       $16, R12
	INCQ       CX

test:
	CMPQ CX, rows-8(SP)
	JB   next

done:
	MOVQ CX, ret+72(FP)
	RET

long:
	CMPQ BX, $const_maxShardKey
	JA   done
	LEAQ -16(BX), AX

sixteen:
	MOVUPS (SI)(AX*1), X0
	MOVUPS X0, 1(DI)(AX*1)
	SUBQ   $16, AX
	JG     sixteen
	MOVUPS (SI), X0
	MOVUPS X0, 1(DI)
	JMP    copied

// func decodeRows(b *vectors, at, end int) (n, next int)
TEXT ·decodeRows(SB), NOSPLIT, $16-40
	MOVQ b+0(FP), AX
	MOVQ at+8(FP), SI
	MOVQ end+16(FP), R9
	MOVQ vectors_data(AX), R8
	MOVQ vectors_keys(AX), DI
	MOVQ (vectors_keys+8)(AX), R10
	MOVQ R10, rows-16(SP)
	MOVQ vectors_inputs(AX), R13
	MOVQ (vectors_inputs+8)(AX), BX
	LEAQ 1(BX), R10
	MOVQ R10, head-8(SP)
	LEAQ (BX)(BX*2), BX
	LEAQ (R13)(BX*8), R14               // the end of the inputs
	LEAQ signBits<>(SB), R15
	XORL R11, R11
	JMP  test

next:
	LEAQ    (R8)(SI*1), R10             // the sizes
	MOVBLZX (R8)(SI*1), BX
	ADDQ    head-8(SP), SI
	MOVQ    SI, 0(DI)
	ADDQ    BX, SI
	MOVQ    SI, 8(DI)
	MOVQ    R13, R12

cell:
	MOVBLZX 1(R10), BX
	INCQ    R10
	MOVQ    (R8)(SI*1), AX
	ADDQ    BX, SI
	MOVQ    (R15)(BX*8), DX
	LEAQ    -1(DX)(DX*1), CX
	ANDQ    CX, AX
	XORQ    DX, AX
	SUBQ    DX, AX
	MOVQ    (R12), DX
	MOVQ    AX, (DX)(R11*8)
	ADDQ    $24, R12
	CMPQ    R12, R14
	JB      cell

	ADDQ $16, DI
	INCQ R11
	CMPQ R11, rows-16(SP)
	JAE  done

test:
	CMPQ SI, R9
	JB   next

done:
	MOVQ R11, n+24(FP)
	MOVQ SI, next+32(FP)
	RET

// The sign bit of an input of each size.
DATA signBits<>+8(SB)/8, $0x80
DATA signBits<>+16(SB)/8, $0x8000
DATA signBits<>+24(SB)/8, $0x800000
DATA signBits<>+32(SB)/8, $0x80000000
DATA signBits<>+40(SB)/8, $0x8000000000
DATA signBits<>+48(SB)/8, $0x800000000000
DATA signBits<>+56(SB)/8, $0x80000000000000
DATA signBits<>+64(SB)/8, $0x8000000000000000
GLOBL signBits<>(SB), RODATA|NOPTR, $72
