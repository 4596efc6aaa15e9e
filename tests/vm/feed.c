// SPDX-License-Identifier: GPL-2.0
/*
 * feed DEVICE STEP...
 *
 * Gives accesses to a fake PMU, and prints "tid cpu address weight data_src" for each one that a
 * recording must hold. Addresses count up; the rest is random, from a fixed seed. The steps:
 *
 *   N        N accesses; each waits until an event takes it
 *   cpuN     moves to that CPU
 *   flood    stops the recorder, which is our parent, and feeds until the event stops
 *   cut      an access whose record is cut
 *   collide  an access that collides
 *   fork     a child takes the remaining steps
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/random.h"
#include "tests/vm/modules/access.h"

#define FIRST_ADDRESS 0x10000000
#define PATIENCE_MS 10000

struct feed {
	int device;
	pid_t recorder;
	pid_t tid;
	int cpu;
	u64 count;
};

static NOINLINE bool offer(struct feed *feed, enum access_fate fate)
{
	u64 seed = (feed->count + 1) * 0x9e3779b97f4a7c15;
	union perf_mem_data_src source = { next_random(&seed) >> 18 };
	struct access access = { .ip = (u64)offer,
				 .address = FIRST_ADDRESS + 8 * feed->count,
				 .weight = next_random(&seed) & 0x00ff00ff000000ff,
				 .fate = fate };

	source.mem_op = next_random(&seed) & 1 ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
	access.data_src = source.val;
	if (ioctl(feed->device, SAMPLE_ACCESS, &access))
		return false;
	feed->count++;
	if (fate != ACCESS_IS_CUT)
		printf("%d %d %llu %llu %llu\n", feed->tid, feed->cpu, access.address,
		       access.weight, access.data_src);
	return true;
}

static void insist(struct feed *feed, enum access_fate fate)
{
	for (int waited = 0; !offer(feed, fate); waited++) {
		if (waited == PATIENCE_MS)
			errx(1, "no event takes access %lu on CPU %d", feed->count, feed->cpu);
		usleep(1000);
	}
}

static void move_to(struct feed *feed, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU %d", cpu);
	feed->cpu = cpu;
}

static void flood(struct feed *feed)
{
	kill(feed->recorder, SIGSTOP);
	while (offer(feed, ACCESS_RECORDED))
		continue;
	kill(feed->recorder, SIGCONT);
}

static void continue_in_child(struct feed *feed)
{
	int status;

	fflush(stdout);
	if (fork())
		exit(wait(&status) < 0 || status);
	feed->tid = getpid();
}

static void take_step(struct feed *feed, const char *step)
{
	if (!strncmp(step, "cpu", 3))
		move_to(feed, (int)strtol(step + 3, NULL, 10));
	else if (!strcmp(step, "flood"))
		flood(feed);
	else if (!strcmp(step, "cut"))
		insist(feed, ACCESS_IS_CUT);
	else if (!strcmp(step, "collide"))
		insist(feed, ACCESS_COLLIDES);
	else if (!strcmp(step, "fork"))
		continue_in_child(feed);
	else
		for (long left = strtol(step, NULL, 10); left > 0; left--)
			insist(feed, ACCESS_RECORDED);
}

int main(int argc, char **argv)
{
	struct feed feed = { open(argv[1], O_RDWR), getppid(), getpid(), 0, 0 };

	if (feed.device < 0)
		err(1, "%s", argv[1]);
	move_to(&feed, 0);
	for (int i = 2; i < argc; i++)
		take_step(&feed, argv[i]);
	return 0;
}
