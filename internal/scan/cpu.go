package scan

import "golang.org/x/sys/cpu"

// HasAVX2 says that the processor can run the vector code for amd64, in any package. Besides AVX2, that uses the other
// instructions that came with it. A test may clear it, to reach the portable twins.
var HasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT
