#include "go_asm.h"
#include "textflag.h"

// BYTE_OF moves the bits that count of byte i of the words in Y0 to their place in Y1.
#define BYTE_OF(i, mask) \
	VPBROADCASTQ (squeezer_Shifts+8*i)(DX), Y2 \
	VPAND        mask, Y0, Y3                  \
	VPSLLVQ      Y2, Y3, Y3                    \
	VPOR         Y3, Y1, Y1

// func squeezeAVX2(items, words []uint64, s *squeezer)
TEXT ·squeezeAVX2(SB), NOSPLIT, $0-56
	MOVQ         items_base+0(FP), DI
	MOVQ         items_len+8(FP), CX
	MOVQ         words_base+24(FP), SI
	MOVQ         s+48(FP), DX
	VPBROADCASTQ (squeezer_Masks+0)(DX), Y6
	VPBROADCASTQ (squeezer_Masks+8)(DX), Y7
	VPBROADCASTQ (squeezer_Masks+16)(DX), Y8
	VPBROADCASTQ (squeezer_Masks+24)(DX), Y9
	VPBROADCASTQ (squeezer_Masks+32)(DX), Y10
	VPBROADCASTQ (squeezer_Masks+40)(DX), Y11
	VPBROADCASTQ (squeezer_Masks+48)(DX), Y12
	VPBROADCASTQ (squeezer_Masks+56)(DX), Y13
	VPBROADCASTQ squeezer_Width(DX), Y4
	MOVQ         $64, AX
	SUBQ         squeezer_Width(DX), AX
	VMOVQ        AX, X5
	VPBROADCASTQ X5, Y5
	XORL         AX, AX

four:
	VMOVDQU  (SI)(AX*8), Y0
	VPXOR    Y1, Y1, Y1
	BYTE_OF(0, Y6)
	BYTE_OF(1, Y7)
	BYTE_OF(2, Y8)
	BYTE_OF(3, Y9)
	BYTE_OF(4, Y10)
	BYTE_OF(5, Y11)
	BYTE_OF(6, Y12)
	BYTE_OF(7, Y13)
	VPSLLVQ  Y4, Y1, Y0
	VPSRLVQ  Y5, Y1, Y1
	VPSRLVQ  Y5, Y0, Y0
	VPSLLQ   $const_highDigit, Y1, Y1
	VPSLLQ   $const_lowDigit, Y0, Y0
	VPOR     Y0, Y1, Y1
	VPBLENDD $0x55, (DI)(AX*8), Y1, Y1
	VMOVDQU  Y1, (DI)(AX*8)
	ADDQ     $4, AX
	CMPQ     AX, CX
	JLT      four
	VZEROUPPER
	RET

// SHORT_KEY turns the offset of a record in r into that of its key, less a short header, and finds the key's length.
#define SHORT_KEY(r, size, long) \
	CMPB    (SI)(r*1), $const_longMark \
	JEQ     long                       \
	MOVBLZX 2(SI)(r*1), size           \
	MOVBLZX 1(SI)(r*1), R13            \
	ADDQ    R13, r

#define LONG_KEY(r, size) \
	MOVL 9(SI)(r*1), size \
	MOVL 5(SI)(r*1), R13  \
	LEAQ (const_longHeader-const_shortHeader)(r)(R13*1), r

// func compareNeighboursAVX2(listed []uint64, data []byte, items []uint64, depth int)
TEXT ·compareNeighboursAVX2(SB), NOSPLIT, $0-80
	MOVQ listed_base+0(FP), R9
	MOVQ listed_len+8(FP), R10
	LEAQ (R9)(R10*8), R10
	MOVQ data_base+24(FP), SI
	MOVQ items_base+48(FP), DI
	MOVQ depth+72(FP), R8
	MOVL $const_equalKeys, R12
	LEAQ (const_shortHeader+31)(SI)(R8*1), R15

next:
	LEAQ    (8*const_lookAhead)(R9), DX
	CMPQ    DX, R10
	CMOVQCC R9, DX
	MOVL    (DX), DX
	MOVL    -8(DI)(DX*8), BX
	MOVL    (DI)(DX*8), DX
	PREFETCHT0 (SI)(BX*1)
	PREFETCHT0 (SI)(DX*1)
	PREFETCHT0 (R15)(DX*1)

	MOVL (R9), DX
	MOVL -8(DI)(DX*8), BX
	MOVL (DI)(DX*8), DX
	SHORT_KEY(BX, CX, firstLong)

second:
	SHORT_KEY(DX, R11, secondLong)

located:
	MOVQ    CX, R14
	CMPQ    R11, CX
	CMOVQLT R11, R14 // the shorter length
	CMOVQGT R11, CX  // and the longer
	MOVQ    R8, AX
	CMPQ    R14, R8
	JLT     compared
	ADDQ    SI, BX
	ADDQ    SI, DX

compare:
	VMOVDQU   const_shortHeader(BX)(AX*1), Y0
	VPCMPEQB  const_shortHeader(DX)(AX*1), Y0, Y0
	VPMOVMSKB Y0, R11
	INCL      R11
	TZCNTL    R11, R11 // how many bytes agree, up to 32
	ADDQ      R11, AX
	CMPL      R11, $32
	JEQ       further

compared:
	CMPQ    AX, R14
	CMOVQGT R14, AX
	CMPQ    AX, CX
	CMOVQEQ R12, AX
	MOVL    AX, 4(R9)
	ADDQ    $8, R9
	CMPQ    R9, R10
	JNE     next
	VZEROUPPER
	RET

further:
	LEAQ const_window(R8), R11
	CMPQ AX, R11
	JGE  compared
	CMPQ AX, R14
	JLT  compare
	JMP  compared

firstLong:
	LONG_KEY(BX, CX)
	JMP second

secondLong:
	LONG_KEY(DX, R11)
	JMP located

// func prefetch(data []byte)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), CX
	ADDQ SI, CX
	ANDQ $-64, SI

line:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	CMPQ       SI, CX
	JCS        line
	RET

// func listShortAVX2(items, words []uint64, data []byte, at, depth int) (listed, end int)
TEXT ·listShortAVX2(SB), NOSPLIT, $0-104
	MOVQ items_base+0(FP), DI
	MOVQ items_len+8(FP), R8
	MOVQ words_base+24(FP), R9
	MOVQ data_base+48(FP), SI
	MOVQ data_len+56(FP), R10
	MOVQ at+72(FP), BX
	MOVQ depth+80(FP), R11
	LEAQ const_shortHeader(SI)(R11*1), R12
	LEAQ ·firstBytes(SB), R13
	XORL AX, AX

next:
	MOVBLZX (SI)(BX*1), CX
	CMPL    CX, $const_longMark
	JEQ     done
	MOVBLZX 1(SI)(BX*1), DX
	MOVBLZX 2(SI)(BX*1), R14
	LEAQ    (DX)(R14*1), R15    // where the key ends
	SUBQ    R11, R14
	JLT     done
	ADDQ    BX, DX
	MOVQ    (R12)(DX*1), DX
	BSWAPQ  DX
	ANDQ    (R13)(R14*8), DX
	MOVQ    BX, (DI)(AX*8)
	MOVQ    DX, (R9)(AX*8)
	INCQ    AX
	CMPQ    R15, CX
	JGT     keyOutside          // unlike a conditional move, a branch does not delay the next header
	LEAQ    const_shortHeader(BX)(CX*1), BX
	CMPQ    AX, R8
	JEQ     done
	CMPQ    BX, R10
	JLT     next
	JMP     done

keyOutside:
	LEAQ const_shortHeader(BX)(R15*1), BX
	CMPQ AX, R8
	JEQ  done
	CMPQ BX, R10
	JLT  next

done:
	MOVQ AX, listed+88(FP)
	MOVQ BX, end+96(FP)
	RET

// func borrowAVX2(items, words []uint64, text []byte, offset int, keys, values []scan.Span, shared []byte) (done, size int)
TEXT ·borrowAVX2(SB), NOSPLIT, $0-168
	MOVQ items_base+0(FP), DI
	MOVQ words_base+24(FP), R8
	MOVQ text_base+48(FP), SI
	ADDQ offset+72(FP), SI
	MOVQ keys_base+80(FP), R9
	MOVQ values_base+104(FP), R10
	MOVQ shared_len+136(FP), R11
	LEAQ ·firstBytes(SB), R12
	XORL AX, AX                   // eight times the index
	XORL R13, R13
	SHLQ $3, values_len+112(FP)

next:
	MOVQ  (R10)(AX*2), BX
	MOVQ  8(R10)(AX*2), CX
	MOVQ  (R9)(AX*2), DX
	MOVQ  8(R9)(AX*2), R14
	CMPQ  R14, CX
	JGT   done
	SUBQ  BX, CX           // the value's length
	CMPQ  CX, $const_longMark
	JGE   done
	SUBQ  DX, R14          // the key's length
	MOVQ  R14, R15
	SUBQ  R11, R15
	JLT   done
	MOVQ  (R12)(R15*8), R15
	ADDQ  SI, DX
	TESTQ R11, R11
	JNE   checkShared

sharing:
	MOVQ   (DX)(R11*1), BX
	BSWAPQ BX
	ANDQ   BX, R15
	MOVQ   R15, (R8)(AX*1)
	MOVQ   (R10)(AX*2), BX
	SUBQ   SI, DX
	SUBQ   BX, DX          // where the key starts
	JLT    done
	ADDQ   CX, R13
	ADDQ   offset+72(FP), BX
	SHLQ   $const_headerShift, CX
	SHLQ   $(const_headerShift+8), DX
	SHLQ   $(const_headerShift+16), R14
	ORQ    CX, BX
	ORQ    DX, R14
	ORQ    R14, BX
	MOVQ   BX, (DI)(AX*1)
	ADDQ   $8, AX
	CMPQ   AX, values_len+112(FP)
	JLT    next

done:
	SHRQ $3, AX
	MOVQ AX, done+152(FP)
	MOVQ R13, size+160(FP)
	VZEROUPPER
	RET

checkShared:
	VMOVQ R15, X1
	XORL  R15, R15

compare:
	MOVQ      shared_base+128(FP), BX
	VMOVDQU   (DX)(R15*1), Y0
	VPCMPEQB  (BX)(R15*1), Y0, Y0
	VPMOVMSKB Y0, BX
	INCL      BX
	TZCNTL    BX, BX
	ADDQ      BX, R15
	CMPQ      R15, R11
	JLT       further
	VMOVQ     X1, R15
	JMP       sharing

further:
	CMPL BX, $32
	JEQ  compare
	JMP  done

// STEP_UP moves p up by a step, which is in CX, if the bound before that place is below word.
#define STEP_UP(p, word) \
	LEAQ    (p)(CX*1), DX          \
	CMPQ    -8(SI)(DX*8), word     \
	CMOVQCS DX, p

#define GUIDED(i, p, word) \
	MOVQ    (8*i)(BX), word    \
	MOVWLZX (8*i+6)(BX), p     \
	MOVWLZX (DX)(p*2), p

#define FOUND(i, p) \
	MOVW p, (8*i+6)(DI) \
	INCL (DX)(p*4)

// func findRangesAVX2(items, words []uint64, counts []uint32, d *splitter)
TEXT ·findRangesAVX2(SB), NOSPLIT, $0-80
	MOVQ items_base+0(FP), DI
	MOVQ items_len+8(FP), AX
	MOVQ words_base+24(FP), BX
	MOVQ d+72(FP), DX
	MOVQ splitter_bounds(DX), SI

four:
	MOVQ d+72(FP), DX
	MOVQ splitter_reach(DX), CX
	ADDQ $splitter_guide, DX
	GUIDED(0, R8, R12)
	GUIDED(1, R9, R13)
	GUIDED(2, R10, R14)
	GUIDED(3, R11, R15)

step:
	STEP_UP(R8, R12)
	STEP_UP(R9, R13)
	STEP_UP(R10, R14)
	STEP_UP(R11, R15)
	SHRQ $1, CX
	JNE  step
	MOVQ counts_base+48(FP), DX
	FOUND(0, R8)
	FOUND(1, R9)
	FOUND(2, R10)
	FOUND(3, R11)
	ADDQ $32, BX
	ADDQ $32, DI
	SUBQ $4, AX
	JGT  four
	RET

// FETCH_TO_WRITE is PREFETCHW 1024(DI), which the assembler lacks. It takes the line from any core that has read it.
#define FETCH_TO_WRITE BYTE $0x0f; BYTE $0x0d; BYTE $0x8f; LONG $1024

// MOVE copies CX bytes, and no fewer than R11, from BX to DI, and moves DI past the former.
#define MOVE \
	FETCH_TO_WRITE \
	VMOVDQU (BX), Y0       \
	VMOVDQU Y0, (DI)       \
	MOVQ    R11, R13       \
	CMPQ    CX, R13        \
	CMOVQGT CX, R13        \
	CMPQ    R13, $32       \
	JLE     moved          \
	MOVL    $32, R14       \
more:                      \
	VMOVDQU (BX)(R14*1), Y0 \
	VMOVDQU Y0, (DI)(R14*1) \
	ADDQ    $32, R14       \
	CMPQ    R14, R13       \
	JLT     more           \
moved:                     \
	ADDQ    CX, DI

// FETCH starts to fetch the first and the likely last byte of the record whose offset is in DX.
#define FETCH \
	PREFETCHT0 (SI)(DX*1) \
	PREFETCHT0 (R15)(DX*1)

// NOTE_END stores where the output has come to, as the end of the item's range.
#define NOTE_END \
	MOVWLZX 6(R8)(AX*8), DX \
	MOVQ    DI, CX          \
	SUBQ    R12, CX         \
	MOVL    CX, (R10)(DX*4)

// func copyBorrowedAVX2(dst, text []byte, items []uint64, ends *uint32, least int) (done, end int)
TEXT ·copyBorrowedAVX2(SB), NOSPLIT, $0-104
	MOVQ text_base+24(FP), SI
	MOVQ ends+72(FP), R10
	MOVQ least+80(FP), R11
	MOVQ dst_base+0(FP), R12
	MOVQ items_base+48(FP), R8
	MOVQ items_len+56(FP), R9
	LEAQ (SI)(R11*1), R15
	XORL AX, AX
	MOVQ R12, DI

next:
	MOVL    (8*const_lookAhead)(R8)(AX*8), DX
	ANDL    $(const_longestLent-1), DX
	FETCH
	MOVL    (R8)(AX*8), BX
	ANDL    $(const_longestLent-1), BX
	ADDQ    SI, BX
	MOVL    3(R8)(AX*8), CX
	MOVL    CX, (DI)
	MOVBLZX CX, CX
	ADDQ    $const_shortHeader, DI
	MOVE
	NOTE_END
	INCQ    AX
	CMPQ    AX, R9
	JLT     next
	SUBQ    R12, DI
	MOVQ    AX, done+88(FP)
	MOVQ    DI, end+96(FP)
	VZEROUPPER
	RET

// HEADER puts the address of the next record in BX and its value's length in CX, unless its header is long.
#define HEADER \
	MOVL    (8*const_lookAhead)(R8)(AX*8), DX \
	FETCH                                     \
	MOVL    (R8)(AX*8), BX                    \
	ADDQ    SI, BX                            \
	MOVBLZX (BX), CX                          \
	CMPL    CX, $const_longMark               \
	JEQ     done

// func copyRangesAVX2(dst, data []byte, items []uint64, ends *uint32, least, n int) (done, end int)
TEXT ·copyRangesAVX2(SB), NOSPLIT, $0-112
	MOVQ data_base+24(FP), SI
	MOVQ ends+72(FP), R10
	MOVQ least+80(FP), R11
	MOVQ dst_base+0(FP), R12
	MOVQ items_base+48(FP), R8
	MOVQ items_len+56(FP), R9
	LEAQ (SI)(R11*1), R15
	XORL AX, AX
	MOVQ n+88(FP), DI
	ADDQ R12, DI

next:
	HEADER
	MOVBLZX 1(BX), DX
	MOVBLZX 2(BX), R13
	ADDQ    R13, DX
	CMPQ    DX, CX
	CMOVQGT DX, CX
	ADDQ    $const_shortHeader, CX
	MOVE
	NOTE_END
	INCQ    AX
	CMPQ    AX, R9
	JLT     next

done:
	SUBQ R12, DI
	MOVQ AX, done+96(FP)
	MOVQ DI, end+104(FP)
	VZEROUPPER
	RET

// func copyValuesAVX2(dst, data []byte, items []uint64, least, n int) (done, end int)
TEXT ·copyValuesAVX2(SB), NOSPLIT, $0-104
	MOVQ data_base+24(FP), SI
	MOVQ least+72(FP), R11
	MOVQ dst_base+0(FP), R12
	MOVQ items_base+48(FP), R8
	MOVQ items_len+56(FP), R9
	LEAQ (SI)(R11*1), R15
	XORL AX, AX
	MOVQ n+80(FP), DI
	ADDQ R12, DI

next:
	HEADER
	ADDQ $const_shortHeader, BX
	MOVE
	INCQ AX
	CMPQ AX, R9
	JLT  next

done:
	SUBQ R12, DI
	MOVQ AX, done+88(FP)
	MOVQ DI, end+96(FP)
	VZEROUPPER
	RET

// func addWithinAVX2(dst, text []byte, keys, values []scan.Span, least, last int) (done, end int)
TEXT ·addWithinAVX2(SB), NOSPLIT, $0-128
	MOVQ dst_base+0(FP), DI
	MOVQ last+104(FP), R12
	ADDQ DI, R12
	ADDQ dst_len+8(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ keys_base+48(FP), R8
	MOVQ values_base+72(FP), R9
	MOVQ least+96(FP), R11
	XORL AX, AX

next:
	CMPQ DI, R12
	JGT  done
	MOVQ (R9), BX
	MOVQ 8(R9), CX
	MOVQ (R8), DX
	MOVQ 8(R8), R10
	CMPQ R10, CX
	JGT  done
	SUBQ DX, R10
	SUBQ BX, DX
	JLT  done
	SUBQ BX, CX
	CMPQ CX, $const_longMark
	JGE  done
	MOVB CX, (DI)
	MOVB DX, 1(DI)
	MOVB R10, 2(DI)
	ADDQ $const_shortHeader, DI
	ADDQ SI, BX
	MOVE
	ADDQ $16, R8
	ADDQ $16, R9
	INCQ AX
	CMPQ AX, values_len+80(FP)
	JLT  next

done:
	SUBQ dst_base+0(FP), DI
	MOVQ AX, done+112(FP)
	MOVQ DI, end+120(FP)
	VZEROUPPER
	RET
