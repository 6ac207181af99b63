#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, x, y) \
	MOVL         value, AX \
	VMOVQ        AX, x     \
	VPBROADCASTB x, y

// MARK stores as word CX of masks which bytes of Y4 and Y5 are wanted.
#define MARK(wanted, masks) \
	VPCMPEQB  wanted, Y4, Y6     \
	VPCMPEQB  wanted, Y5, Y7     \
	VPMOVMSKB Y6, AX             \
	VPMOVMSKB Y7, BX             \
	MOVL      AX, (masks)(CX*8)  \
	MOVL      BX, 4(masks)(CX*8)

// func classifyAVX2(q *Quotes, lines *byte, words int, sep, end byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-26
	MOVQ         q+0(FP), DI
	MOVQ         lines+8(FP), SI
	MOVQ         words+16(FP), DX
	VPBROADCASTB sep+24(FP), Y0
	VPBROADCASTB end+25(FP), Y1
	SPREAD($0x22, X2, Y2)
	SPREAD($0x0d, X3, Y3)
	VPXOR        Y8, Y8, Y8           // the CRs
	MOVQ         Quotes_Edges(DI), R8
	MOVQ         Quotes_Ends(DI), R9
	MOVQ         Quotes_After(DI), R10
	XORL         CX, CX
	PCALIGN      $64

next:
	VMOVDQU  (SI), Y4
	VMOVDQU  32(SI), Y5
	MARK(Y0, R8)
	MARK(Y1, R9)
	MARK(Y2, R10)
	VPCMPEQB Y3, Y4, Y4
	VPCMPEQB Y3, Y5, Y5
	VPOR     Y4, Y5, Y5
	VPOR     Y5, Y8, Y8
	ADDQ     $64, SI
	INCQ     CX
	CMPQ     CX, DX
	JB       next

	VPTEST Y8, Y8
	SETNE  Quotes_HasCR(DI)
	VZEROUPPER
	RET

#define XOR_SHIFTED(by) \
	VPSLLQ by, Y1, Y2 \
	VPXOR  Y2, Y1, Y1

// FOLLOWING sets in Y2 the bits that follow those of now, as one number of 256 bits that follows before. Now then becomes before.
#define FOLLOWING(now, before) \
	VPERM2I128 $0x21, now, before, Y2 \
	VPALIGNR   $8, Y2, now, Y2        \
	VPSRLQ     $63, Y2, Y2            \
	VPADDQ     now, now, before       \
	VPOR       before, Y2, Y2         \
	VMOVDQA    now, before

#define COUNT(offset) \
	POPCNTQ offset(R9)(CX*8), AX \
	ADDQ    AX, BX

// func resolveAVX2(q *Quotes)
TEXT ·resolveAVX2(SB), NOSPLIT, $0-8
	MOVQ         q+0(FP), DI
	MOVQ         Quotes_Edges(DI), R8
	MOVQ         Quotes_Ends(DI), R9
	MOVQ         Quotes_After(DI), R10
	MOVQ         Quotes_above(DI), R11
	MOVQ         (Quotes_After+8)(DI), DX
	MOVBLZX      Quotes_Open(DI), AX
	NEGQ         AX
	VMOVQ        AX, X8
	VPBROADCASTQ X8, Y8                   // all ones if the words before end inside quotes
	VPXOR        Y9, Y9, Y9               // their quotes
	VPCMPEQB     Y10, Y10, Y10            // and their special bytes
	VPXOR        Y11, Y11, Y11            // stray
	VPXOR        Y12, Y12, Y12            // trailed
	VPXOR        Y13, Y13, Y13            // doubled
	VPXOR        Y14, Y14, Y14            // multiline
	VPXOR        Y7, Y7, Y7
	XORL         BX, BX                   // rows
	XORL         CX, CX
	PCALIGN      $64

next:
	VMOVDQU (R10)(CX*8), Y0 // quotes
	VPADDQ  Y0, Y0, Y1
	VPXOR   Y0, Y1, Y1
	XOR_SHIFTED($2)
	XOR_SHIFTED($4)
	XOR_SHIFTED($8)
	XOR_SHIFTED($16)
	XOR_SHIFTED($32)

	// A word with an odd number of quotes turns over all those after it.
	VPCMPGTQ   Y1, Y7, Y2
	VPXOR      Y2, Y1, Y1
	VPSLLDQ    $8, Y2, Y3
	VPXOR      Y3, Y2, Y2
	VPERM2I128 $0x08, Y2, Y2, Y3
	VPSHUFD    $0xee, Y3, Y3
	VPXOR      Y3, Y2, Y2
	VPXOR      Y2, Y1, Y1
	VPXOR      Y8, Y1, Y1        // inside
	VPERMQ     $0xff, Y2, Y2
	VPXOR      Y2, Y8, Y8

	VMOVDQU (R9)(CX*8), Y3     // ends
	VPOR    (R8)(CX*8), Y3, Y4 // edges
	VPAND   Y3, Y1, Y2
	VPOR    Y2, Y14, Y14
	VPANDN  Y3, Y1, Y3
	VMOVDQU Y3, (R9)(CX*8)
	VPANDN  Y4, Y1, Y3
	VMOVDQU Y3, (R8)(CX*8)

	VPOR    Y0, Y4, Y4      // special
	VPAND   Y0, Y1, Y5      // opening
	FOLLOWING(Y4, Y10)
	VPANDN  Y5, Y2, Y2
	VPOR    Y2, Y11, Y11
	FOLLOWING(Y0, Y9)
	VPAND   Y5, Y2, Y5
	VPOR    Y5, Y13, Y13
	VPOR    Y4, Y1, Y1
	VPANDN  Y2, Y1, Y2
	VMOVDQU Y2, (R10)(CX*8)
	VPOR    Y2, Y12, Y12

	MOVL BX, (R11)(CX*1)
	COUNT(0)
	COUNT(8)
	COUNT(16)
	COUNT(24)
	ADDQ $4, CX
	CMPQ CX, DX
	JB   next

	MOVQ   BX, Quotes_Rows(DI)
	VPTEST Y11, Y11
	SETNE  Quotes_Stray(DI)
	VPTEST Y12, Y12
	SETNE  Quotes_Trailed(DI)
	VPTEST Y13, Y13
	SETNE  Quotes_Doubled(DI)
	VPTEST Y14, Y14
	SETNE  Quotes_Multiline(DI)
	VPTEST Y8, Y8
	SETNE  Quotes_Open(DI)
	VZEROUPPER
	RET
