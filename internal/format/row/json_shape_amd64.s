#include "go_asm.h"
#include "textflag.h"

#define SHAPE  R8
#define BYTES  SI
#define MARKS  R9
#define POS    DX  // where the shape's text starts
#define VALUE  DI  // where its value starts
#define BEFORE R10
#define ENDS   R11
#define RUN    R12

// STRING moves AX from a string's opening quote to the place after its closing one, or else stops.
// A load of marks at any byte has 57 that count.
#define STRING(again, found) \
	INCQ AX                      \
again:                           \
	MOVQ   AX, BX                \
	SHRQ   $3, BX                \
	MOVL   AX, CX                \
	ANDL   $7, CX                \
	SHRXQ  CX, (MARKS)(BX*1), BX \
	TZCNTQ BX, BX                \
	JCC    found                 \
	ADDQ   $56, AX               \
	JMP    again                 \
found:                           \
	LEAQ 1(AX)(BX*1), AX         \
	CMPB -1(BYTES)(AX*1), $0x22  \
	JNE  stop

// DIGITS moves AX past 1 to 31 digits, whose count it leaves in BX, or else stops.
#define DIGITS \
	VPADDB    (BYTES)(AX*1), Y1, Y0 \
	VPCMPGTB  Y2, Y0, Y0            \
	VPMOVMSKB Y0, BX                \
	TZCNTL    BX, BX                \
	JLS       stop                  \
	ADDQ      BX, AX

// With this added, the digits are the ten least of the signed bytes.
DATA digits<>+0(SB)/4, $0x50505050
DATA digits<>+4(SB)/4, $0x89898989
GLOBL digits<>(SB), RODATA|NOPTR, $8

// func followPlain(s *shape, data []byte, marks scan.Bitmap, pos int, before, ends []uint32, run *lineRun) (stop *shape, at int)
TEXT ·followPlain(SB), NOSPLIT, $0-136
	MOVQ         s+0(FP), SHAPE
	MOVQ         data_base+8(FP), BYTES
	MOVQ         marks_base+32(FP), MARKS
	MOVQ         pos+56(FP), POS
	MOVQ         before_base+64(FP), BEFORE
	MOVQ         ends_base+88(FP), ENDS
	MOVQ         run+112(FP), RUN
	VPBROADCASTD digits<>+0(SB), Y1
	VPBROADCASTD digits<>+4(SB), Y2

try:
	VMOVDQU (BYTES)(POS*1), Y0
	VPXOR   shape_head(SHAPE), Y0, Y0
	VPTEST  shape_mask(SHAPE), Y0
	JNZ     other
	MOVQ    (shape_text+8)(SHAPE), VALUE
	ADDQ    POS, VALUE
	CMPW    shape_last(SHAPE), $0x0100 // not last, and plain
	JNE     end
	MOVQ    VALUE, AX
	CMPB    (BYTES)(AX*1), $0x22
	JNE     notString
	STRING(stringAgain, stringFound)

take:
	MOVQ  AX, POS
	MOVQ  shape_field(SHAPE), BX
	MOVQ  shape_next(SHAPE), SHAPE
	TESTQ BX, BX
	JS    next
	DECL  VALUE
	MOVL  VALUE, (BEFORE)(BX*4)
	MOVL  AX, (ENDS)(BX*4)

next:
	TESTQ SHAPE, SHAPE
	JNZ   try
	MOVQ  $const_invalid, POS

stop:
	MOVQ SHAPE, stop+120(FP)
	MOVQ POS, at+128(FP)
	VZEROUPPER
	RET

other:
	MOVQ shape_other(SHAPE), SHAPE
	JMP  next

end:
	CMPB  shape_plain(SHAPE), $0
	JEQ   stop
	MOVQ  VALUE, POS
	XORL  SHAPE, SHAPE
	TESTQ RUN, RUN
	JZ    stop
	MOVQ  lineRun_count(RUN), AX
	MOVL  POS, lineRun_nexts(RUN)(AX*4)
	INCQ  AX
	MOVQ  AX, lineRun_count(RUN)
	CMPQ  AX, $const_runLines
	JEQ   stop
	CMPQ  POS, data_len+16(FP)
	JEQ   stop
	MOVQ  lineRun_width(RUN), AX
	LEAQ  (BEFORE)(AX*4), BEFORE
	LEAQ  (ENDS)(AX*4), ENDS
	MOVQ  s+0(FP), SHAPE
	JMP   try

notString:
	MOVL (BYTES)(AX*1), CX
	CMPB CX, $'['
	JEQ  list
	JHI  word
	CMPB CX, $'-'
	JNE  number
	INCQ AX
	SHRL $8, CX

number:
	DIGITS
	CMPB CX, $'0'
	JNE  fraction
	CMPL BX, $1
	JNE  stop

fraction:
	CMPB (BYTES)(AX*1), $'.'
	JNE  exponent
	INCQ AX
	DIGITS

exponent:
	MOVBLZX (BYTES)(AX*1), BX
	ORL     $0x20, BX
	CMPL    BX, $'e'
	JNE     take
	JMP     stop

word:
	ADDQ $4, AX
	CMPL CX, $0x65757274    // true
	JEQ  take
	CMPL CX, $0x6c6c756e    // null
	JEQ  take
	CMPL CX, $0x736c6166    // fals
	JNE  stop
	CMPB (BYTES)(AX*1), $'e'
	JNE  stop
	INCQ AX
	JMP  take

list:
	INCQ AX
	CMPB (BYTES)(AX*1), $0x22
	JNE  closing

item:
	STRING(itemAgain, itemFound)
	CMPW (BYTES)(AX*1), $0x222c // a comma and a quote
	JNE  closing
	INCQ AX
	JMP  item

closing:
	CMPB (BYTES)(AX*1), $']'
	JNE  stop
	INCQ AX
	JMP  take
