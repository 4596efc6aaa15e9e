/* SPDX-License-Identifier: GPL-2.0 */
/* Worker threads that share out numbered tasks. */
#pragma once

#include "util/base/types.h"

#define POOL_MAX_WORKERS 1024

struct pool;

/* `worker` is below pool__workers(), and runs one task at a time. */
typedef void pool_task_fn(void *context, size_t task, unsigned int worker);

/* With 0, one worker for each CPU that this process may use. Threads start when first needed. */
struct pool *pool__new(unsigned int workers);
void pool__free(struct pool *pool);
unsigned int pool__workers(const struct pool *pool);

/*
 * Runs tasks 0 to count - 1, started in that order, and returns when all are done. The caller is
 * worker 0. A task must not call this.
 */
void pool__run(struct pool *pool, size_t count, pool_task_fn *run, void *context);
