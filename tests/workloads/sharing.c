// SPDX-License-Identifier: GPL-2.0
/*
 * Two workers on two CPUs use memory in the way that the argument names. With -DPADDED, what was
 * falsely shared is on separate lines.
 *
 * On a busy machine two threads seldom run at the same moment, and then nothing is contended. So
 * the workers count the time in which they saw each other make progress, and go on until there has
 * been enough of it. If there never is, the exit status says so.
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LINE 64
#define PAGE 4096
#define MSEC 1000000L
#define STEPS 5000
#define PATIENCE (15000 * MSEC)
#define PHASE (10 * MSEC)
#define NR_PHASES 12
#define EXIT_NOT_PARALLEL 77
#define WORK __attribute__((noinline))

#ifdef PADDED
#define APART alignas(LINE)
#else
#define APART
#endif

struct ledger {
	alignas(16) volatile long credits;
	APART volatile long debits;
};

struct slot {
	APART volatile long hits;
};

struct account {
	pthread_mutex_t lock;
	long balance;
};

alignas(LINE) struct ledger ledger;
alignas(LINE) struct slot counters[4];
alignas(LINE) atomic_long total;
alignas(LINE) struct account account = { .lock = PTHREAD_MUTEX_INITIALIZER };
alignas(LINE) volatile long settings[LINE / sizeof(long)];

/* In memory that a forked worker shares too. */
struct control {
	struct {
		alignas(2 * LINE) atomic_long beats;
	} workers[2];
	alignas(2 * LINE) atomic_long together;
	sem_t turns[2];
};

struct worker {
	int number;
	int cpus[2];
	void *data;
	const struct scenario *scenario;
	struct control *control;
};

struct scenario {
	const char *name;
	void (*prepare)(struct worker workers[2]);
	void (*work)(struct worker *worker);
	void *(*run)(void *worker);
	long msec_together;
	bool forks;
};

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MSEC + time.tv_nsec;
}

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

WORK static void deposit(struct ledger *book)
{
	for (int i = 0; i < STEPS; i++)
		book->credits++;
}

WORK static void withdraw(struct ledger *book)
{
	for (int i = 0; i < STEPS; i++)
		book->debits++;
}

static void keep_books(struct worker *worker)
{
	(worker->number ? withdraw : deposit)(worker->data);
}

WORK static void count_hits(struct worker *worker)
{
	struct slot *slot = worker->data;

	for (int i = 0; i < STEPS; i++)
		slot->hits++;
}

WORK static void add_to_total(__attribute__((unused)) struct worker *worker)
{
	for (int i = 0; i < STEPS; i++)
		total++;
}

WORK static void pay_under_lock(__attribute__((unused)) struct worker *worker)
{
	for (int i = 0; i < STEPS / 5; i++) {
		pthread_mutex_lock(&account.lock);
		account.balance++;
		pthread_mutex_unlock(&account.lock);
	}
}

WORK static void read_settings(struct worker *worker)
{
	const volatile long *setting = &settings[worker->number];

	for (int i = 0; i < STEPS; i++)
		(void)(*setting + settings[2]);
}

static void *run_together(void *argument)
{
	struct worker *worker = argument;
	struct control *control = worker->control;
	atomic_long *other = &control->workers[!worker->number].beats;

	move_to(worker->cpus[worker->number]);
	for (long give_up = now() + PATIENCE, start; (start = now()) < give_up;) {
		long beats = *other;

		for (long until = start + MSEC / 4; now() < until;)
			worker->scenario->work(worker);
		control->workers[worker->number].beats++;
		if (*other != beats && now() - start < 2 * MSEC)
			control->together += (now() - start) / 2;
		if (control->together >= worker->scenario->msec_together * MSEC)
			break;
	}
	return NULL;
}

static void work_a_phase(struct worker *worker)
{
	for (long until = now() + PHASE; now() < until;)
		worker->scenario->work(worker);
}

static void *run_in_turns(void *argument)
{
	struct worker *worker = argument;

	move_to(worker->cpus[worker->number]);
	for (int i = 0; i < NR_PHASES / 2; i++) {
		sem_wait(&worker->control->turns[worker->number]);
		work_a_phase(worker);
		sem_post(&worker->control->turns[!worker->number]);
	}
	return NULL;
}

static void *run_on_the_move(void *argument)
{
	struct worker *worker = argument;

	for (int i = 0; i < 100 && !worker->number; i++) {
		move_to(worker->cpus[i % 2]);
		for (long until = now() + MSEC / 2; now() < until;)
			(i % 2 ? withdraw : deposit)(worker->data);
	}
	return NULL;
}

static void use_global(struct worker workers[2])
{
	workers[0].data = workers[1].data = &ledger;
}

WORK static void open_ledger(struct worker workers[2])
{
	struct ledger *book = aligned_alloc(alignof(struct ledger), sizeof(*book));

	book->credits = book->debits = 0;
	workers[0].data = workers[1].data = book;
}

/* Unpadded, it goes on until the allocator gives two on one line. */
WORK static void allocate_slots(struct worker workers[2])
{
	do {
		workers[0].data = workers[1].data;
		workers[1].data = aligned_alloc(alignof(struct slot), sizeof(struct slot));
	} while (!workers[0].data ||
		 (sizeof(struct slot) < LINE &&
		  ((uintptr_t)workers[0].data ^ (uintptr_t)workers[1].data) >= LINE));
}

static void use_array(struct worker workers[2])
{
	for (int i = 0; i < 2; i++)
		workers[i].data = &counters[i];
}

static void *map_shared(int fd)
{
	return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0),
		    fd, 0);
}

static void share_anonymous(struct worker workers[2])
{
	workers[0].data = workers[1].data = map_shared(-1);
}

static void share_memfd(struct worker workers[2])
{
	int fd = memfd_create("books", 0);

	if (ftruncate(fd, PAGE))
		abort();
	for (int i = 0; i < 2; i++)
		workers[i].data = map_shared(fd);
}

static void share_segment(struct worker workers[2])
{
	int id = shmget(IPC_PRIVATE, PAGE, 0600);

	for (int i = 0; i < 2; i++)
		workers[i].data = shmat(id, NULL, 0);
	shmctl(id, IPC_RMID, NULL);
}

static void write_settings(__attribute__((unused)) struct worker workers[2])
{
	for (long until = now() + PHASE; now() < until;)
		for (int i = 0; i < STEPS; i++)
			settings[i % 4] = i;
}

static const struct scenario scenarios[] = {
	{ "global", use_global, keep_books, run_together, 50, false },
	{ "heap", open_ledger, keep_books, run_together, 50, false },
	{ "neighbours", allocate_slots, count_hits, run_together, 50, false },
	{ "array", use_array, count_hits, run_together, 50, false },
	{ "anonymous", share_anonymous, keep_books, run_together, 50, true },
	{ "memfd", share_memfd, keep_books, run_together, 50, true },
	{ "segment", share_segment, keep_books, run_together, 50, true },
	{ "copied", use_global, keep_books, run_together, 50, true },
	{ "atomic", use_global, add_to_total, run_together, 50, false },
	{ "mutex", use_global, pay_under_lock, run_together, 100, false },
	{ "read-only", write_settings, read_settings, run_together, 50, false },
	{ "phases", use_global, keep_books, run_in_turns, 0, false },
	{ "migrating", use_global, keep_books, run_on_the_move, 0, false },
};

static bool find_two_cpus(int cpus[2])
{
	cpu_set_t allowed;
	int found = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			cpus[found++] = cpu;
	return found == 2;
}

static int play(const struct scenario *scenario)
{
	struct worker workers[2] = { { .scenario = scenario, .control = map_shared(-1) } };
	struct control *control = workers[0].control;
	pthread_t thread;

	if (!find_two_cpus(workers[0].cpus))
		return EXIT_NOT_PARALLEL;
	workers[1] = workers[0];
	workers[1].number = 1;
	sem_init(&control->turns[0], 0, 1);
	sem_init(&control->turns[1], 0, 0);
	scenario->prepare(workers);

	if (scenario->forks) {
		pid_t child = fork();

		scenario->run(&workers[!child]);
		if (!child)
			_exit(EXIT_SUCCESS);
		waitpid(child, NULL, 0);
	} else {
		pthread_create(&thread, NULL, scenario->run, &workers[1]);
		scenario->run(&workers[0]);
		pthread_join(thread, NULL);
	}
	return control->together < scenario->msec_together * MSEC ? EXIT_NOT_PARALLEL
								  : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 2 && i < sizeof(scenarios) / sizeof(*scenarios); i++)
		if (!strcmp(argv[1], scenarios[i].name))
			return play(&scenarios[i]);
	fprintf(stderr, "usage: %s SCENARIO\n", argv[0]);
	return EXIT_FAILURE;
}
