/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of a recording, with every name and address space that each has had. */
#pragma once

#include "util/machine/address-space.h"

/* One thread, from its creation until its id is reused. */
struct thread {
	s32 pid;
	s32 tid;
	const char *first_comm;	     /* the first name it was given, or NULL */
	const char *last_comm;	     /* its latest name; ":TID" if it has none */
	const struct thread *leader; /* of its process; itself if no other is known */
	step_t exited;		     /* or STEP_NEVER */
};

/* The stack that a thread was started on. The C library may reuse it once that has exited. */
struct thread_stack {
	const struct thread *thread;
	u64 end; /* the kernel may have merged its mapping with the next */
};

/* How a process came by its memory. */
struct memory_origin {
	u32 parent; /* the memory that it is a copy of, or 0 */
	step_t step;
};

/* A thread between two changes of its name or its address space. */
struct task {
	struct thread *thread;
	const char *comm; /* ":TID" while it has no name. Equal names have equal addresses. */
	bool named;
	struct address_space *space;
	/* Two tasks with the same number share their private memory: one process, no exec between.
	 */
	u32 memory_id;
	step_t since;
	step_t until;
};

struct thread_id {
	s32 pid;
	s32 tid;
} __attribute__((aligned(8)));

struct threads;

struct threads *threads__new(void);
void threads__free(struct threads *threads);

/* The changes, which come in order of their steps. A name is one that threads__name() returned. */
const char *threads__name(struct threads *threads, const char *name, size_t most);
void threads__rename(struct threads *threads, struct thread_id id, const char *name, bool is_exec,
		     step_t step);
void threads__fork(struct threads *threads, struct thread_id child, struct thread_id parent,
		   bool inherits_mappings, step_t step);
void threads__exit(struct threads *threads, struct thread_id id, step_t step);
void threads__map(struct threads *threads, struct thread_id id, struct mapping *mapping);

/* Between changes, any number of workers may ask at once. */
const struct task *threads__task(struct threads *threads, struct thread_id id, step_t step);
struct memory_origin threads__memory_origin(const struct threads *threads, u32 memory_id);
/* The greatest address_space__depth(). */
u32 threads__fork_depth(const struct threads *threads);
