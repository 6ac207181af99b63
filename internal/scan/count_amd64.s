#include "textflag.h"

// COUNT32 adds to each byte of Y2 whether that byte of the data is the one in Y0, and marks in Y3 those of Y1 and Y8.
#define COUNT32(at) \
	VMOVDQU  at(SI), Y4 \
	VPCMPEQB Y0, Y4, Y5 \
	VPSUBB   Y5, Y2, Y2 \
	VPCMPEQB Y1, Y4, Y5 \
	VPCMPEQB Y8, Y4, Y4 \
	VPOR     Y4, Y5, Y5 \
	VPOR     Y5, Y3, Y3

// func countAVX2(data []byte, a, b, c byte) (as int, has bool)
TEXT ·countAVX2(SB), NOSPLIT, $0-41
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), CX
	VPBROADCASTB a+24(FP), Y0
	VPBROADCASTB b+25(FP), Y1
	VPBROADCASTB c+26(FP), Y8
	VPXOR        Y3, Y3, Y3
	VPXOR        Y6, Y6, Y6           // four sums
	VPXOR        Y7, Y7, Y7

next:
	VPXOR   Y2, Y2, Y2
	COUNT32(0)
	COUNT32(32)
	COUNT32(64)
	COUNT32(96)
	COUNT32(128)
	COUNT32(160)
	COUNT32(192)
	COUNT32(224)
	VPSADBW Y7, Y2, Y2
	VPADDQ  Y2, Y6, Y6
	ADDQ    $256, SI
	SUBQ    $256, CX
	JNZ     next

	VEXTRACTI128 $1, Y6, X2
	VPADDQ       X2, X6, X6
	VMOVQ        X6, AX
	VPEXTRQ      $1, X6, BX
	ADDQ         BX, AX
	MOVQ         AX, as+32(FP)
	VPTEST       Y3, Y3
	SETNE        has+40(FP)
	VZEROUPPER
	RET

// COUNT64 adds to AX how many bytes of the data are the one in Z0, and clears a bit of K3 or K4 for those of Z1 and Z2.
#define COUNT64(at) \
	VMOVDQU8 at(SI), Z4         \
	VPCMPEQB Z0, Z4, K1         \
	VPCMPB   $4, Z1, Z4, K3, K3 \
	VPCMPB   $4, Z2, Z4, K4, K4 \
	KMOVQ    K1, BX             \
	POPCNTQ  BX, BX             \
	ADDQ     BX, AX

// func countAVX512BW(data []byte, a, b, c byte) (as int, has bool)
TEXT ·countAVX512BW(SB), NOSPLIT, $0-41
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), CX
	VPBROADCASTB a+24(FP), Z0
	VPBROADCASTB b+25(FP), Z1
	VPBROADCASTB c+26(FP), Z2
	KXNORQ       K3, K3, K3
	KXNORQ       K4, K4, K4
	XORL         AX, AX

next:
	COUNT64(0)
	COUNT64(64)
	COUNT64(128)
	COUNT64(192)
	ADDQ $256, SI
	SUBQ $256, CX
	JNZ  next

	MOVQ     AX, as+32(FP)
	KANDQ    K4, K3, K3
	KORTESTQ K3, K3
	SETCC    has+40(FP)   // the carry says that all bits are still set
	VZEROUPPER
	RET
