// SPDX-License-Identifier: GPL-2.0
#include "tests/bench/traffic.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "tests/unit/random.h"

#define PAGE_MASK 0xfffUL

enum region {
	REGION_STACK,
	REGION_GLOBAL,
	REGION_SHARED_LINES,
	REGION_HOT_HEAP,
	REGION_COLD_HEAP,
};

/* Of 32 instructions. */
static const struct {
	u8 share;
	u8 miss_chance;
} regions[] = {
	[REGION_STACK] = { 3, 2 },	    [REGION_GLOBAL] = { 5, 20 },
	[REGION_SHARED_LINES] = { 1, 160 }, [REGION_HOT_HEAP] = { 8, 50 },
	[REGION_COLD_HEAP] = { 15, 190 },
};

static const u32 least_latency[NR_LEVELS] = { 4, 14, 40, 90, 180, 330 };

u64 traffic__random(struct traffic *traffic)
{
	return next_random(&traffic->seed);
}

/* Below `limit`, and about as often in each of its top `octaves` powers of two: a long tail. */
static u64 skewed(struct traffic *traffic, u64 limit, unsigned int octaves)
{
	limit >>= traffic__random(traffic) % octaves;
	return traffic__random(traffic) % (limit ?: 1);
}

static int read_segments(struct traffic *traffic, const char *binary, struct error *err)
{
	int fd = open(binary, O_RDONLY);
	GElf_Phdr header;
	Elf *elf;

	if (fd < 0)
		return error__system(err, "%s", binary);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & (PF_X | PF_W))
			*(header.p_flags & PF_X ? &traffic->code : &traffic->data) =
				(struct segment){
					header.p_vaddr & ~PAGE_MASK,
					header.p_filesz + (header.p_vaddr & PAGE_MASK),
					header.p_offset & ~PAGE_MASK,
				};
	elf_end(elf);
	close(fd);
	if (!traffic->code.size || !traffic->data.size)
		return error__set(err, "%s has no code or no data", binary);
	return 0;
}

int traffic__init(struct traffic *traffic, const char *binary, u64 seed, struct error *err)
{
	traffic->seed = seed * 0x9e3779b97f4a7c15 | 1;
	if (read_segments(traffic, binary, err))
		return -1;
	for (size_t i = 0; i < NR_INSTRUCTIONS; i++) {
		struct instruction *instruction = &traffic->instructions[i];
		u64 pick = traffic__random(traffic) % 32;

		for (instruction->region = 0; pick >= regions[instruction->region].share;)
			pick -= regions[instruction->region++].share;
		instruction->offset = traffic__random(traffic) % traffic->code.size & ~3UL;
		instruction->home = traffic__random(traffic);
		instruction->miss_chance = regions[instruction->region].miss_chance;
		instruction->is_store = traffic__random(traffic) % 10 < 3;
	}
	return 0;
}

static u64 pick_address(struct traffic *traffic, const struct instruction *instruction, u64 base)
{
	u64 globals = base + traffic->data.address;

	switch (instruction->region) {
	case REGION_STACK:
		return STACK_START + STACK_SIZE - 8 - instruction->home % (16 * KIB);
	case REGION_GLOBAL:
		return globals + instruction->home % traffic->data.size;
	case REGION_SHARED_LINES:
		return globals + instruction->home % 64 * (traffic->data.size / 64 & ~63UL) +
		       traffic__random(traffic) % 64;
	case REGION_HOT_HEAP:
		return HEAP_START + instruction->home % (4 * MIB) + skewed(traffic, 256, 8);
	default:
		return HEAP_START + skewed(traffic, HEAP_SIZE, 12);
	}
}

struct access traffic__next(struct traffic *traffic, u64 base)
{
	const struct instruction *instruction =
		&traffic->instructions[skewed(traffic, NR_INSTRUCTIONS, 8)];
	struct access access = {
		.ip = base + traffic->code.address + instruction->offset,
		.address = pick_address(traffic, instruction, base) & ~7UL,
		.is_store = instruction->is_store,
	};
	static const enum level misses[] = { LEVEL_L2, LEVEL_L2,  LEVEL_L2,  LEVEL_L3,
					     LEVEL_L3, LEVEL_RAM, LEVEL_RAM, LEVEL_REMOTE_RAM };

	if (traffic__random(traffic) % 256 < instruction->miss_chance)
		access.level = instruction->region == REGION_SHARED_LINES
				       ? LEVEL_PEER
				       : misses[traffic__random(traffic) % ARRAY_SIZE(misses)];
	access.missed_tlb = access.level >= LEVEL_RAM && traffic__random(traffic) % 3 == 0;
	access.latency =
		least_latency[access.level] + skewed(traffic, 2 * least_latency[access.level], 4);
	return access;
}
