#include "go_asm.h"
#include "textflag.h"

// func scaleAVX2(dst *Small, coefs []int64, scale int, half int64) (seen int64)
TEXT ·scaleAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         coefs_base+8(FP), SI
	MOVQ         coefs_len+16(FP), CX
	VPBROADCASTQ scale+32(FP), Y4
	VPBROADCASTQ half+40(FP), Y5
	VPXOR        Y6, Y6, Y6
	XORL         AX, AX

next:
	VMOVDQU (SI)(AX*8), Y0
	VMOVDQU 32(SI)(AX*8), Y1
	VPADDQ  Y5, Y0, Y2
	VPADDQ  Y5, Y1, Y3
	VPOR    Y3, Y2, Y2
	VPOR    Y2, Y6, Y6
	VPSLLQ  $const_scaleBits, Y0, Y0
	VPSLLQ  $const_scaleBits, Y1, Y1
	VPOR    Y4, Y0, Y0
	VPOR    Y4, Y1, Y1
	VMOVDQU Y0, (DI)(AX*8)
	VMOVDQU Y1, 32(DI)(AX*8)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JB      next

	VEXTRACTI128 $1, Y6, X0
	VPOR         X0, X6, X0
	VPSHUFD      $0xee, X0, X1
	VPOR         X1, X0, X0
	VMOVQ        X0, seen+48(FP)
	VZEROUPPER
	RET
