/* SPDX-License-Identifier: GPL-2.0 */
/* Work that the first thread to need it does, while others wait. Afterwards it costs one load. */
#pragma once

#include <pthread.h>

#include "util/base/types.h"

/* Starts as { 0 }. */
struct once {
	pthread_mutex_t lock;
	bool done;
};

/* If this is true, the caller does the work and then calls once__end(). */
static inline bool once__begin(struct once *once)
{
	if (likely(__atomic_load_n(&once->done, __ATOMIC_ACQUIRE)))
		return false;
	pthread_mutex_lock(&once->lock);
	if (!once->done)
		return true;
	pthread_mutex_unlock(&once->lock);
	return false;
}

static inline void once__end(struct once *once)
{
	__atomic_store_n(&once->done, true, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&once->lock);
}
