#include "go_asm.h"
#include "textflag.h"

#define D      DI
#define NEXT   R8  // the bits to come, from the top
#define VALID  R9  // how many of those end where LOAD points
#define LOAD   SI
#define WEIGHT R10
#define SIZE   R11
#define LEFT   CX
#define RECENT Y0

#define LINKS  (decoder_unsorter+unsorter_links)
#define UNUSED (decoder_unsorter+unsorter_unused)

#define REFILL \
	MOVQ   (LOAD), AX    \
	BSWAPQ AX            \
	SHRXQ  VALID, AX, AX \
	ORQ    AX, NEXT      \
	MOVL   VALID, AX     \
	XORL   $63, AX       \
	SHRL   $3, AX        \
	ADDQ   AX, LOAD      \
	ORL    $56, VALID

DATA eight<>+0(SB)/8, $0x0706050403020100
GLOBL eight<>(SB), RODATA|NOPTR, $8

// func takeCommonAVX2(d *decoder, table *codeTable, moves *[nearRanks + 1]move, left int) int
TEXT ·takeCommonAVX2(SB), NOSPLIT, $0-40
	MOVQ         d+0(FP), D
	MOVQ         table+8(FP), BX
	MOVQ         moves+16(FP), R15
	MOVQ         left+24(FP), LEFT
	MOVQ         decoder_weight(D), WEIGHT
	MOVQ         decoder_size(D), SIZE
	VMOVDQU      decoder_recent(D), RECENT
	VPMOVZXBD    eight<>(SB), Y3
	VPSLLD       $8, Y3, Y3                // what eight links of a run add to the first
	MOVL         $(8*const_oneMore), AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4
	MOVQ         decoder_bit(D), DX
	MOVQ         DX, LOAD
	SHRQ         $3, LOAD
	ADDQ         decoder_data(D), LOAD
	XORL         NEXT, NEXT
	XORL         VALID, VALID
	REFILL
	ANDL         $7, DX
	SHLXQ        DX, NEXT, NEXT
	SUBL         DX, VALID

symbol:
	MOVQ    NEXT, R12
	SHRQ    $(64-const_quickBits), R12
	MOVWLZX codeTable_quick(BX)(R12*2), R12
	REFILL
	MOVL    R12, DX
	SHRL    $const_lengthBits, DX
	CMPL    DX, $const_nearRanks
	JA      done

	// A digit has rank 0, and a rank has a count of 1.
	SHLXQ   DX, WEIGHT, R13
	MOVL    $1, AX
	CMPL    DX, $2
	CMOVQCC AX, R13
	LEAQ    (SIZE)(R13*1), R14
	CMPQ    R14, $const_largestBlock
	JA      done
	ADDQ    WEIGHT, WEIGHT
	CMPL    DX, $2
	CMOVQCC AX, WEIGHT
	SHLXQ   R12, NEXT, NEXT
	ANDL    $((1<<const_lengthBits)-1), R12
	SUBL    R12, VALID

	SHLL       $6, DX
	VPERM2I128 $1, RECENT, RECENT, Y1
	VPSHUFB    move_same(R15)(DX*1), RECENT, RECENT
	VPSHUFB    move_swapped(R15)(DX*1), Y1, Y1
	VPOR       Y1, RECENT, RECENT

	VMOVD        X0, AX
	MOVBLZX      AX, AX
	MOVL         UNUSED(D)(AX*4), DX
	SHLL         $8, R13
	ADDL         DX, R13
	MOVL         R13, UNUSED(D)(AX*4)
	VMOVD        DX, X2
	VPBROADCASTD X2, Y2
	VPADDD       Y3, Y2, Y2

run: // what is written too far is overwritten next
	VMOVDQU Y2, LINKS(D)(SIZE*4)
	VPADDD  Y4, Y2, Y2
	ADDQ    $8, SIZE
	CMPQ    SIZE, R14
	JLT     run
	MOVQ    R14, SIZE
	DECQ    LEFT
	JNZ     symbol

done:
	SUBQ    decoder_data(D), LOAD
	SHLQ    $3, LOAD
	SUBQ    VALID, LOAD
	MOVQ    LOAD, decoder_bit(D)
	MOVQ    WEIGHT, decoder_weight(D)
	MOVQ    SIZE, decoder_size(D)
	VMOVDQU RECENT, decoder_recent(D)
	VZEROUPPER
	MOVQ    LEFT, ret+32(FP)
	RET
