/* SPDX-License-Identifier: GPL-2.0 */
/* The packets of an AUX buffer, as `report -D` shows them. */
#pragma once

#include "util/arm-spe/metadata.h"

/* The lines before the packets. */
void spe_dump__heading(size_t size, struct text *out);

/*
 * Appends a line for the packet at `at` of a buffer's `size` bytes, and returns where the next one
 * starts. `offset` is the buffer's, in its stream.
 */
size_t spe_dump__packet(const u8 *data, size_t size, size_t at, u64 offset,
			const struct spe_cpu *cpu, struct text *out);
