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

// OFFSET stores the position of the lowest bit of AX, plus R8, in slot i of R10, and clears the bit.
#define OFFSET(i) \
	TZCNTQ AX, BX         \
	ADDL   R8, BX         \
	MOVL   BX, (4*i)(R10) \
	BLSRQ  AX, AX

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

// func fillOffsetsAVX2(room []uint32, data []byte, base uint32, a, b byte) int
//
// Offsets are stored eight at a time, needed or not, and the count then decides how many stay.
// A loop over the bits would mispredict its exit for nearly every chunk.
TEXT ·fillOffsetsAVX2(SB), NOSPLIT, $0-64
	MOVQ         room_base+0(FP), DI
	MOVQ         data_base+24(FP), SI
	MOVQ         data_len+32(FP), CX
	MOVL         base+48(FP), R8
	VPBROADCASTB a+52(FP), Y0
	VPBROADCASTB b+53(FP), Y1
	XORQ         DX, DX
	SHRQ         $6, CX
	JZ           done

next:
	MASK
	LEAQ    (DI)(DX*4), R10
	POPCNTQ AX, R9
	ADDQ    R9, DX

eight:
	OFFSET(0)
	OFFSET(1)
	OFFSET(2)
	OFFSET(3)
	OFFSET(4)
	OFFSET(5)
	OFFSET(6)
	OFFSET(7)
	ADDQ $32, R10
	SUBQ $8, R9
	JG   eight
	ADDQ $64, SI
	ADDL $64, R8
	DECQ CX
	JNZ  next

done:
	VZEROUPPER
	MOVQ DX, ret+56(FP)
	RET
