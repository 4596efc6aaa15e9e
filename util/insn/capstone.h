/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Capstone is loaded when first needed. Linked in, its 80,000 relocations would be a quarter of
 * the time of a small report, and only the types of an arm64 recording use it.
 */
#pragma once

#include <capstone.h>

struct capstone {
	typeof(cs_open) *cs_open;
	typeof(cs_option) *cs_option;
	typeof(cs_malloc) *cs_malloc;
	typeof(cs_disasm_iter) *cs_disasm_iter;
	typeof(cs_free) *cs_free;
	typeof(cs_close) *cs_close;
};

/* NULL, after one notice, if the library is missing. */
const struct capstone *capstone__load(void);
