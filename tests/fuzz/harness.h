/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. They run in the folder that seeds.py prepares, and cannot leave it.
 */
#pragma once

#include "tools/builtin.h"

struct target {
	const char *name;
	void (*run)(const u8 *data, size_t size);
};

/* Ends with { 0 }. */
extern const struct target fuzz_targets[];

/* libFuzzer's entry points. FUZZ_TARGET names the target. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

void write_scratch_file(const char *path, const u8 *data, size_t size);
/* `arguments` are separated by spaces. Any result will do. */
void run_command(command_fn *command, const char *arguments);
