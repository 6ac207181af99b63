#include "textflag.h"

#define BYTES  SI
#define POS    DX
#define BEFORE R8
#define ENDS   R9
#define ROOM   R10
#define COUNT  R11
#define STOPS  R12 // those after POS that the last load for a bare field has found
#define LOADED R13 // where that load started

#define QUOTES      Y10
#define LINE_ENDS   Y11
#define OPENINGS    Y12
#define BACKSLASHES Y13
#define CLOSINGS    Y14

DATA marks<>+0(SB)/4, $0x22222222
DATA marks<>+4(SB)/4, $0x0a0a0a0a
DATA marks<>+8(SB)/4, $0x5b5b5b5b
DATA marks<>+12(SB)/4, $0x5c5c5c5c
DATA marks<>+16(SB)/4, $0x5d5d5d5d
GLOBL marks<>(SB), RODATA|NOPTR, $20

// func cutUsual(data []byte, pos int, before, ends []uint32) (count, next int)
TEXT ·cutUsual(SB), NOSPLIT, $0-96
	MOVQ         data_base+0(FP), BYTES
	MOVQ         pos+24(FP), POS
	MOVQ         before_base+32(FP), BEFORE
	MOVQ         ends_base+56(FP), ENDS
	MOVQ         ends_len+64(FP), ROOM
	XORL         COUNT, COUNT
	VPBROADCASTD marks<>+0(SB), QUOTES
	VPBROADCASTD marks<>+4(SB), LINE_ENDS
	VPBROADCASTD marks<>+8(SB), OPENINGS
	VPBROADCASTD marks<>+12(SB), BACKSLASHES
	VPBROADCASTD marks<>+16(SB), CLOSINGS

	// The line's end is found first, so that the next line need not wait for this one's fields.
	MOVQ POS, DI

line:
	VPCMPEQB  (BYTES)(DI*1), LINE_ENDS, Y0
	VPCMPEQB  32(BYTES)(DI*1), LINE_ENDS, Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	ADDQ      $64, DI
	SHLQ      $32, BX
	ORQ       BX, AX
	JZ        line
	TZCNTQ    AX, AX
	LEAQ      -63(DI)(AX*1), DI
	MOVQ      DI, next+88(FP)
	XORL      STOPS, STOPS

field:
	MOVBLZX (BYTES)(POS*1), CX
	CMPL    CX, $0x22
	JEQ     quoted
	JLT     unusual
	CMPL    CX, $'['
	JEQ     bracketed
	LEAL    -1(POS), AX
	MOVL    AX, (BEFORE)(COUNT*4)

	// A load makes the next field wait 20 cycles, so one serves all the short fields that it reaches.
	TESTL STOPS, STOPS
	JNZ   found

bare:
	// The blanks and the quote are among the bytes up to the quote.
	MOVQ      POS, LOADED
	VMOVDQU   (BYTES)(POS*1), Y0
	VPMINUB   QUOTES, Y0, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, STOPS
	ADDQ      $32, POS
	TESTL     STOPS, STOPS
	JZ        bare

found:
	TZCNTL STOPS, POS
	BLSRL  STOPS, STOPS
	ADDQ   LOADED, POS
	MOVL   POS, (ENDS)(COUNT*4)

after:
	INCQ    COUNT
	MOVBLZX (BYTES)(POS*1), CX
	INCQ    POS
	CMPL    CX, $' '
	JNE     last
	CMPQ    COUNT, ROOM
	JLT     field
	JMP     done

last:
	CMPL CX, $'\n'
	JEQ  done

unusual:
	XORL COUNT, COUNT

done:
	MOVQ COUNT, count+80(FP)
	VZEROUPPER
	RET

quoted:
	VMOVDQU QUOTES, Y3
	VMOVDQU QUOTES, Y4
	JMP     enclosed

bracketed:
	VMOVDQU OPENINGS, Y3
	VMOVDQU CLOSINGS, Y4
	MOVL    $']', CX

enclosed:
	MOVL POS, (BEFORE)(COUNT*4)
	INCQ POS
	XORL STOPS, STOPS

inside:
	VMOVDQU   (BYTES)(POS*1), Y0
	VPCMPEQB  Y3, Y0, Y1
	VPCMPEQB  Y4, Y0, Y2
	VPOR      Y2, Y1, Y1
	VPCMPEQB  BACKSLASHES, Y0, Y2
	VPCMPEQB  LINE_ENDS, Y0, Y0
	VPOR      Y2, Y0, Y0
	VPOR      Y0, Y1, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, BX
	ADDQ      BX, POS
	TESTL     AX, AX
	JZ        inside
	CMPB      (BYTES)(POS*1), CX
	JNE       unusual
	MOVL      POS, (ENDS)(COUNT*4)
	INCQ      POS
	JMP       after
