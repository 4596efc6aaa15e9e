// SPDX-License-Identifier: GPL-2.0
#include "util/base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base/memory.h"

struct helper {
	struct pool *pool;
	pthread_t thread;
	unsigned int worker;
};

struct pool {
	unsigned int nr_workers;
	unsigned int nr_helpers; /* started so far */
	struct helper *helpers;

	pthread_mutex_t lock;
	pthread_cond_t work_posted;
	pthread_cond_t helpers_idle;
	unsigned int nr_busy;
	bool closing;

	pool_task_fn *run;
	void *context;
	size_t nr_tasks;
	atomic_size_t next_task;
};

static unsigned int usable_cpus(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return sysconf(_SC_NPROCESSORS_ONLN);
	return CPU_COUNT(&allowed);
}

struct pool *pool__new(unsigned int workers)
{
	struct pool *pool = must_calloc(1, sizeof(*pool));

	pool->nr_workers = min_u64(workers ?: usable_cpus(), POOL_MAX_WORKERS);
	pool->helpers = must_calloc(pool->nr_workers, sizeof(*pool->helpers));
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->work_posted, NULL);
	pthread_cond_init(&pool->helpers_idle, NULL);
	return pool;
}

void pool__free(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->work_posted);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 0; i < pool->nr_helpers; i++)
		pthread_join(pool->helpers[i].thread, NULL);
	free(pool->helpers);
	free(pool);
}

unsigned int pool__workers(const struct pool *pool)
{
	return pool->nr_workers;
}

/* Called and returns with the lock held, and runs the tasks without it. */
static void take_tasks(struct pool *pool, unsigned int worker)
{
	pool->nr_busy++;
	pthread_mutex_unlock(&pool->lock);
	for (size_t task; (task = pool->next_task++) < pool->nr_tasks;)
		pool->run(pool->context, task, worker);
	pthread_mutex_lock(&pool->lock);
	if (!--pool->nr_busy)
		pthread_cond_signal(&pool->helpers_idle);
}

static void *helper_main(void *argument)
{
	struct helper *helper = argument;
	struct pool *pool = helper->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->next_task < pool->nr_tasks)
			take_tasks(pool, helper->worker);
		else
			pthread_cond_wait(&pool->work_posted, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* If the system refuses a thread, the others do its share. */
static void start_helpers(struct pool *pool, size_t wanted)
{
	while (pool->nr_helpers < wanted) {
		struct helper *helper = &pool->helpers[pool->nr_helpers];

		*helper = (struct helper){ .pool = pool, .worker = pool->nr_helpers + 1 };
		if (pthread_create(&helper->thread, NULL, helper_main, helper))
			return;
		pool->nr_helpers++;
	}
}

void pool__run(struct pool *pool, size_t count, pool_task_fn *run, void *context)
{
	if (!count)
		return;
	start_helpers(pool, min_u64(count, pool->nr_workers) - 1);

	pthread_mutex_lock(&pool->lock);
	pool->run = run;
	pool->context = context;
	pool->nr_tasks = count;
	pool->next_task = 0;
	if (count > 1)
		pthread_cond_broadcast(&pool->work_posted);
	take_tasks(pool, 0);
	while (pool->nr_busy)
		pthread_cond_wait(&pool->helpers_idle, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
