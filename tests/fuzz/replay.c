// SPDX-License-Identifier: GPL-2.0
/* Gives each file named to a target, in a build without libFuzzer. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/harness.h"
#include "util/base/file.h"
#include "util/base/memory.h"

int main(int argc, char **argv)
{
	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 1; i < argc; i++) {
		size_t size;
		char *contents = file__read_all(argv[i], &size);
		u8 *exact;

		if (!contents) {
			perror(argv[i]);
			return EXIT_FAILED;
		}
		fprintf(stderr, "Running %s\n", argv[i]);
		exact = must_memdup(contents, size);
		LLVMFuzzerTestOneInput(exact, size);
		free(exact);
		free(contents);
	}
	return 0;
}
