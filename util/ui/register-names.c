// SPDX-License-Identifier: GPL-2.0
#include "util/ui/register-names.h"

#define NR_REGISTER_BITS 64

/* An XMM register takes two bits. */
static const char
	*const
		x86[NR_REGISTER_BITS] = {
			"AX",	 "BX",	  "CX",	   "DX",	  "SI",	   "DI",    "BP",
			"SP",	 "IP",	  "FLAGS", "CS",	  "SS",	   "DS",    "ES",
			"FS",	 "GS",	  "R8",	   "R9",	  "R10",   "R11",   "R12",
			"R13",	 "R14",	  "R15",   [32] = "XMM0", "XMM0",  "XMM1",  "XMM1",
			"XMM2",	 "XMM2",  "XMM3",  "XMM3",	  "XMM4",  "XMM4",  "XMM5",
			"XMM5",	 "XMM6",  "XMM6",  "XMM7",	  "XMM7",  "XMM8",  "XMM8",
			"XMM9",	 "XMM9",  "XMM10", "XMM10",	  "XMM11", "XMM11", "XMM12",
			"XMM12", "XMM13", "XMM13", "XMM14",	  "XMM14", "XMM15", "XMM15",
		};

static const char *const arm64[NR_REGISTER_BITS] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	 "x7",	"x8",  "x9",	    "x10", "x11",
	"x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",	    "x22", "x23",
	"x24", "x25", "x26", "x27", "x28", "x29", "lr",	 "sp",	"pc",  [46] = "vg",
};

static const char *const powerpc[NR_REGISTER_BITS] = {
	"r0",	 "r1",	 "r2",	  "r3",	  "r4",	     "r5",    "r6",    "r7",	"r8",	 "r9",
	"r10",	 "r11",	 "r12",	  "r13",  "r14",     "r15",   "r16",   "r17",	"r18",	 "r19",
	"r20",	 "r21",	 "r22",	  "r23",  "r24",     "r25",   "r26",   "r27",	"r28",	 "r29",
	"r30",	 "r31",	 "nip",	  "msr",  "orig_r3", "ctr",   "link",  "xer",	"ccr",	 "softe",
	"trap",	 "dar",	 "dsisr", "sier", "mmcra",   "mmcr0", "mmcr1", "mmcr2", "mmcr3", "sier2",
	"sier3", "pmc1", "pmc2",  "pmc3", "pmc4",    "pmc5",  "pmc6",  "sdar",	"siar",
};

const char *register__name(enum arch arch, unsigned int bit)
{
	static const char *const *const names[] = {
		[ARCH_X86_64] = x86,
		[ARCH_I386] = x86,
		[ARCH_ARM64] = arm64,
		[ARCH_PPC64] = powerpc,
	};

	return names[arch] && names[arch][bit] ? names[arch][bit] : "unknown";
}
