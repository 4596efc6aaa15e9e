// SPDX-License-Identifier: GPL-2.0
/*
 * Loops whose accesses are known: the timer sampler's ground truth.
 *
 *	timer-loops NAME MILLISECONDS
 *
 * runs one loop, on threads other than the main one, for that much CPU time and prints, in hex,
 *what it did:
 *
 *	code START END			the loops' instructions
 *	object START END STRIDE WIDTH	data; of every STRIDE bytes it touches the first WIDTH
 *	constants START END		the program's read-only data
 *	stack START END			the loop's frame
 *
 * With 0 for the time, it stops itself for a tracer and then runs the loop once.
 */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* A section of their own gives the loops' bounds even in a stripped binary. */
#define LOOP __attribute__((noinline, section("loops")))
extern const char __start_loops[], __stop_loops[], etext[], data_start[];

/* Well beyond any cache. */
#ifndef BYTES
#define BYTES (128UL << 20)
#endif
#define WORDS (BYTES / sizeof(uint64_t))
#define STEPS (1UL << 18)
#define STRIDE 40
#define FRAME 256

struct node {
	struct node *child[2];
	uint64_t key;
	uint64_t unused[5];
};

#define NODES (BYTES / sizeof(struct node))

#define NEXT_RANDOM(state) ((state) = (state)*6364136223846793005UL + 1442695040888963407UL)

LOOP static uint64_t stream(void *data, uint64_t seed)
{
	const uint64_t *words = data;

	for (size_t i = 0; i < WORDS; i++)
		seed += words[i];
	return seed;
}

LOOP static uint64_t strided(void *data, uint64_t seed)
{
	const uint64_t *words = data;

	for (size_t i = 0; i < WORDS; i += STRIDE)
		seed += words[i];
	return seed;
}

LOOP static uint64_t random_loads(void *data, uint64_t seed)
{
	const uint64_t *words = data;
	uint64_t sum = 0;

	for (size_t i = 0; i < STEPS; i++)
		sum += words[(NEXT_RANDOM(seed) >> 32) % WORDS];
	return sum + seed;
}

LOOP static uint64_t random_stores(void *data, uint64_t seed)
{
	uint64_t *words = data;

	for (size_t i = 0; i < STEPS; i++)
		words[(NEXT_RANDOM(seed) >> 32) % WORDS] = i;
	return seed;
}

/* Open addressing; 0 marks a free slot. */
LOOP static uint64_t hash(void *data, uint64_t seed)
{
	const uint64_t *slots = data;
	uint64_t found = 0;

	for (size_t i = 0; i < STEPS; i++) {
		uint64_t key = NEXT_RANDOM(seed) | 1, slot = (key >> 32) % WORDS, held;

		while ((held = slots[slot]) && held != key)
			slot = (slot + 1) % WORDS;
		found += held == key;
	}
	return found + seed;
}

LOOP static uint64_t list(void *data, uint64_t seed)
{
	const struct node *node = (struct node *)data + seed % NODES;

	for (size_t i = 0; i < STEPS; i++)
		node = node->child[0];
	return node->key;
}

LOOP static uint64_t tree(void *data, uint64_t seed)
{
	uint64_t depth = 0;

	for (size_t i = 0; i < STEPS / 16; i++) {
		uint64_t key = (NEXT_RANDOM(seed) >> 32) % NODES;

		for (const struct node *node = data; node && node->key != key; depth++)
			node = node->child[key > node->key];
	}
	return depth + seed;
}

LOOP static uint64_t copy(void *data, uint64_t seed)
{
	memcpy(data, (char *)data + BYTES / 2, BYTES / 2);
	return seed;
}

LOOP static uint64_t copy_pages(void *data, uint64_t seed)
{
	volatile size_t size = 1024;

	for (size_t at = 0; at < BYTES / 2; at += size)
		memcpy((char *)data + at, (char *)data + BYTES - size - at, size);
	return seed;
}

LOOP static uint64_t vector(void *data, uint64_t seed)
{
	float *restrict y = data;
	const float *restrict x = y + BYTES / 2 / sizeof(float);

	for (size_t i = 0; i < BYTES / 2 / sizeof(float); i++)
		y[i] += 3 * x[i];
	return seed;
}

LOOP static uint64_t counter(void *data, uint64_t seed)
{
	volatile uint64_t *count = (uint64_t *)data + seed % 2;

	for (size_t i = 0; i < STEPS; i++)
		++*count;
	return seed;
}

LOOP static uint64_t atomic(void *data, uint64_t seed)
{
	for (size_t i = 0; i < STEPS; i++)
		__atomic_fetch_add((uint64_t *)data, 1, __ATOMIC_RELAXED);
	return seed;
}

LOOP static uint64_t compute(void *data, uint64_t seed)
{
	(void)data;
	for (size_t i = 0; i < STEPS; i++) {
		NEXT_RANDOM(seed);
		seed ^= seed >> 29;
	}
	return seed;
}

static void fill_half(void *data)
{
	uint64_t *slots = data, seed = 1;

	for (size_t i = 0; i < WORDS; i++)
		slots[i] = NEXT_RANDOM(seed) >> 63 ? seed : 0;
}

/* A permutation of the nodes that no prefetcher can follow. It keeps 0 in place. */
static size_t scatter(size_t index)
{
	index = index * 0x9e3779b1 % NODES;
	return (index ^ index >> 11) * 0x85ebca6b % NODES;
}

static void link_list(void *data)
{
	struct node *nodes = data;

	for (size_t i = 0; i < NODES; i++) {
		nodes[scatter(i)].child[0] = &nodes[scatter((i + 1) % NODES)];
		nodes[i].key = i;
	}
}

static struct node *link_subtree(struct node *nodes, size_t *used, size_t first, size_t end)
{
	struct node *node;

	if (first == end)
		return NULL;
	node = &nodes[scatter((*used)++)];
	node->key = (first + end) / 2;
	node->child[0] = link_subtree(nodes, used, first, node->key);
	node->child[1] = link_subtree(nodes, used, node->key + 1, end);
	return node;
}

static void link_tree(void *data)
{
	size_t used = 0;

	link_subtree(data, &used, 0, NODES);
}

static const struct program {
	const char *name;
	uint64_t (*loop)(void *data, uint64_t seed);
	void (*prepare)(void *data);
	size_t size, stride, width;
	int threads;
} programs[] = {
	{ "stream", stream, NULL, BYTES, 8, 1, 1 },
	{ "strided", strided, NULL, BYTES, STRIDE * sizeof(uint64_t), 1, 1 },
	{ "random-loads", random_loads, NULL, BYTES, 8, 1, 1 },
	{ "random-stores", random_stores, NULL, BYTES, 8, 1, 1 },
	{ "hash", hash, fill_half, BYTES, 8, 1, 1 },
	{ "list", list, link_list, BYTES, sizeof(struct node), 1, 1 },
	{ "tree", tree, link_tree, BYTES, sizeof(struct node), 17, 1 },
	{ "memcpy", copy, NULL, BYTES, 1, 1, 1 },
	{ "memcpy-1k", copy_pages, NULL, BYTES, 1, 1, 1 },
	{ "vector", vector, NULL, BYTES, 4, 1, 1 },
	{ "counter", counter, NULL, 16, 8, 1, 2 },
	{ "atomic", atomic, NULL, 8, 8, 1, 2 },
	{ "compute", compute, NULL, 0, 1, 1, 1 },
};

struct worker {
	pthread_t thread;
	const struct program *program;
	void *data;
	uint64_t nanoseconds;
	uint64_t seed;
};

static uint64_t cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000UL + time.tv_nsec;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0);

	printf("stack %lx %lx\n", frame - FRAME, frame);
	while (cpu_time() < worker->nanoseconds)
		worker->seed = worker->program->loop(worker->data, worker->seed);
	return NULL;
}

/* Each object lies between unmapped pages, so that a near miss is a miss. */
static void *allocate(size_t size)
{
	const size_t guard = 2 << 20;
	char *start = mmap(NULL, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED || mprotect(start + guard, size, PROT_READ | PROT_WRITE)) {
		perror("mmap");
		exit(1);
	}
	madvise(start + guard, size, MADV_HUGEPAGE);
	return memset(start + guard, 0, size);
}

static void run(const struct program *program, uint64_t milliseconds)
{
	char *data = allocate(program->size);
	struct worker workers[2];

	if (program->prepare)
		program->prepare(data);
	if (!milliseconds) {
		raise(SIGSTOP);
		program->loop(data, 1);
		return;
	}
	printf("code %lx %lx\n", (uintptr_t)__start_loops, (uintptr_t)__stop_loops);
	printf("constants %lx %lx\n", (uintptr_t)etext, (uintptr_t)data_start);
	printf("object %lx %lx %zx %zx\n", (uintptr_t)data, (uintptr_t)data + program->size,
	       program->stride, program->width);
	for (int i = 0; i < program->threads; i++) {
		workers[i] = (struct worker){ 0, program, data, milliseconds * 1000000, i + 1 };
		pthread_create(&workers[i].thread, NULL, work, &workers[i]);
	}
	for (int i = 0; i < program->threads; i++)
		pthread_join(workers[i].thread, NULL);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < sizeof(programs) / sizeof(*programs); i++) {
		if (!strcmp(argv[1], programs[i].name)) {
			run(&programs[i], strtoul(argv[2], NULL, 10));
			return 0;
		}
	}
	fprintf(stderr, "usage: timer-loops NAME MILLISECONDS\n");
	return 2;
}
