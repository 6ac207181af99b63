#include "go_asm.h"
#include "textflag.h"

// REST copies what is left of so many bytes after the first 32.
#define REST(label, from, to, size) \
	MOVL $32, AX             \
label:                       \
	VMOVDQU (from)(AX*1), Y2 \
	VMOVDQU Y2, (to)(AX*1)   \
	ADDQ    $32, AX          \
	CMPQ    AX, size         \
	JB      label

// SPAN loads into SI and CX the span at offset R11 of the part at BX.
#define SPAN \
	MOVQ Part_Spans(BX), AX \
	MOVQ (AX)(R11*1), SI    \
	MOVQ 8(AX)(R11*1), CX

#define STORE \
	VMOVDQU Y0, (DI)  \
	VMOVDQU Y1, (R10) \
	MOVQ    DX, DI

// func interleaveAVX2(dst []byte, parts []Part, from, to int, ends []int) (size, next int)
//
// Each span is loaded before the text ahead of it is stored. Where loads may not pass a store of unknown address, as in many
// virtual machines, it would otherwise wait for the length of that text.
TEXT ·interleaveAVX2(SB), NOSPLIT, $0-104
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_cap+16(FP), R8
	LEAQ  -32(DI)(R8*1), R8     // where the last wide store may start
	MOVQ  dst_len+8(FP), R12    // the size up to the last whole row
	ADDQ  R12, DI
	MOVQ  parts_base+24(FP), BX
	MOVQ  parts_len+32(FP), R9
	IMULQ $Part__size, R9
	ADDQ  BX, R9
	MOVQ  from+48(FP), R11
	MOVQ  to+56(FP), R15
	SHLQ  $4, R11
	SHLQ  $4, R15
	MOVQ  ends_base+64(FP), R13
	SPAN
	PCALIGN $64

part:
	LEAQ 32(CX), AX
	CMPQ AX, (Part_Data+16)(BX)
	JA   done
	SUBQ SI, CX
	JB   done
	MOVQ (Part_After+8)(BX), R14
	LEAQ (DI)(CX*1), R10        // where the text ends
	LEAQ (R10)(R14*1), DX       // and what comes after it
	CMPQ DX, R8
	JA   done

	ADDQ    Part_Data(BX), SI
	VMOVDQU (SI), Y0
	CMPQ    CX, $32
	JA      longText

after:
	MOVQ    Part_After(BX), SI
	VMOVDQU (SI), Y1
	CMPQ    R14, $32
	JA      longAfter

loaded:
	ADDQ $Part__size, BX
	CMPQ BX, R9
	JAE  rowEnds
	SPAN
	STORE
	JMP  part

rowEnds:
	MOVQ  DX, R12
	SUBQ  dst_base+0(FP), R12
	TESTQ R13, R13
	JZ    noted
	MOVQ  R11, AX
	SHRQ  $1, AX
	MOVQ  R12, (R13)(AX*1)

noted:
	ADDQ $16, R11
	CMPQ R11, R15
	JAE  last
	MOVQ parts_base+24(FP), BX
	SPAN
	STORE
	JMP  part

last:
	STORE

done:
	SHRQ $4, R11
	MOVQ R12, size+88(FP)
	MOVQ R11, next+96(FP)
	VZEROUPPER
	RET

longText:
	REST(moreText, SI, DI, CX)
	JMP after

longAfter:
	REST(moreAfter, SI, R10, R14)
	JMP loaded

// TEXT_OF loads the text of the span at offset R11 and its size, or ends the work if one wide load cannot take it.
#define TEXT_OF(spans, data, lastStart, text, size) \
	MOVQ    (spans)(R11*1), AX    \
	MOVQ    8(spans)(R11*1), size \
	SUBQ    AX, size              \
	CMPQ    AX, lastStart         \
	JA      done                  \
	CMPQ    size, $32             \
	JA      done                  \
	VMOVDQU (data)(AX*1), text

// PART loads the fields of the part at AX, for rows that end at offset R11.
#define PART(spans, data, lastStart, after) \
	MOVQ    Part_Spans(AX), spans         \
	ADDQ    R11, spans                    \
	MOVQ    Part_Data(AX), data           \
	MOVQ    (Part_Data+16)(AX), lastStart \
	SUBQ    $32, lastStart                \
	MOVQ    Part_After(AX), AX            \
	MOVBLZX (AX), after

// func interleavePairsAVX2(dst []byte, first, second *Part, from, to, step int) (size, next int)
TEXT ·interleavePairsAVX2(SB), NOSPLIT, $0-80
	MOVQ to+48(FP), R11
	SHLQ $4, R11
	MOVQ first+24(FP), AX
	PART(R9, R12, R14, DX)
	MOVQ second+32(FP), AX
	PART(R10, R13, R15, SI)
	MOVQ from+40(FP), R11
	SUBQ to+48(FP), R11
	SHLQ $4, R11                         // it counts up to zero
	MOVQ dst_base+0(FP), DI
	MOVQ dst_cap+16(FP), R8
	LEAQ -const_widestPair(DI)(R8*1), R8 // where the last row may start
	ADDQ dst_len+8(FP), DI
	PCALIGN $64

row:
	CMPQ    DI, R8
	JA      done
	TEXT_OF(R9, R12, R14, Y0, BX)
	TEXT_OF(R10, R13, R15, Y1, CX)
	VMOVDQU Y0, (DI)
	ADDQ    BX, DI
	MOVB    DX, (DI)
	VMOVDQU Y1, 1(DI)
	MOVB    SI, 1(DI)(CX*1)
	LEAQ    2(DI)(CX*1), DI
	ADDQ    step+56(FP), R11
	JNZ     row

done:
	SUBQ dst_base+0(FP), DI
	SARQ $4, R11
	ADDQ to+48(FP), R11
	MOVQ DI, size+64(FP)
	MOVQ R11, next+72(FP)
	VZEROUPPER
	RET
