// SPDX-License-Identifier: GPL-2.0
#include "util/data/pages.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/last-words.h"

void pages__release(const void *data, size_t size)
{
	uintptr_t start = (uintptr_t)data & ~(uintptr_t)(getpagesize() - 1);

	madvise((void *)start, (uintptr_t)data + size - start, MADV_DONTNEED);
}

void pages__report_loss(void)
{
	exit_with_message("memperf: the recording, or a binary in it, shrank or became unreadable "
			  "while it was being read\n");
}

static void on_bus_error(UNUSED int number)
{
	pages__report_loss();
}

void pages__watch(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error }, NULL);
}
