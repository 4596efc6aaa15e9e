/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library that `mem record --heap` preloads. It runs inside other people's programs, so it
 * takes no lock, keeps no descriptor, leaves errno alone, and falls silent on any failure. Nor does
 * it allocate: that would move the program's data, and so make or hide false sharing.
 */
#pragma once

#include "util/heap/log.h"

#define EXPORTED __attribute__((visibility("default")))
/* The other models call into the loader, which may allocate. A definition must repeat it. */
#define INITIAL_EXEC __attribute__((tls_model("initial-exec")))

/* Where the program called from: the return address, and its stack pointer. */
struct call {
	uintptr_t return_address;
	uintptr_t stack;
};

struct thread_state {
	bool is_inside; /* an allocator or the tracer, whose own calls are not the program's */
	bool is_in_new; /* operator new, which has not called malloc so far */
	bool is_exiting;
	bool is_probing;	 /* whether the program's malloc is ours */
	struct call call_of_new; /* while `is_in_new` */
	u32 pid;		 /* that `block` belongs to */
	struct log_block *block;
	u8 *next;
	u8 *limit; /* an event that starts before this fits */
	u64 last_ticks;
	u64 last_address;
	/* The thread's own stack, if known. */
	uintptr_t stack_low;
	uintptr_t stack_high;
};

extern __thread struct thread_state self INITIAL_EXEC;

#define THIS_CALL \
	((struct call){ (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa() })

/* False once there is nowhere to log. */
extern atomic_bool is_tracing;
/* Reads as 0 in the child of a fork, however that was made. */
extern atomic_uint *process_id;

void block__open_log(void);
/* Gives the thread a block with room. False if there is none to be had. */
bool block__renew(u64 ticks);
void block__close(void);
void block__close_at_exit(void);
u32 block__claim_caller(void);

/* The number of the chain of calls that led here. */
u32 callers__find(struct call call);
void callers__note_main_stack(void);
void callers__forget(void);

/* Finds the functions that come after ours. */
void interpose__start(void);
void operators__find_next(void);

static ALWAYS_INLINE void log__append(struct log_event event)
{
	if (unlikely(self.next >= self.limit || self.pid != *process_id) &&
	    !block__renew(event.ticks))
		return;
	event.ticks = max_u64(event.ticks, self.last_ticks);
	self.next = log_event__encode(&event, self.last_ticks, self.last_address, self.next);
	self.last_ticks = event.ticks;
	self.last_address = event.address;
	atomic_store_explicit(&self.block->used, self.next - self.block->events,
			      memory_order_release);
	if (unlikely(self.is_exiting))
		block__close();
}

/* Brackets a call of the next function. Only the outermost one of a thread is logged. */
static ALWAYS_INLINE bool trace__enter(void)
{
	if (self.is_inside || !atomic_load_explicit(&is_tracing, memory_order_relaxed))
		return false;
	self.is_inside = true;
	self.is_in_new = false;
	atomic_signal_fence(memory_order_seq_cst);
	return true;
}

static ALWAYS_INLINE void trace__leave(const bool *is_traced)
{
	atomic_signal_fence(memory_order_seq_cst);
	if (*is_traced)
		self.is_inside = false;
}

/* It leaves at the end of the block. */
#define TRACED __attribute__((cleanup(trace__leave))) const bool

/* Call it after the memory has been had, so that it is born after its last owner died. */
static ALWAYS_INLINE void trace__birth(enum log_kind kind, void *memory, size_t size,
				       struct call call)
{
	u64 ticks = log__ticks();

	if (memory)
		log__append((struct log_event){ kind, callers__find(call), ticks, (uintptr_t)memory,
						size });
}

/* `ticks` is from before the memory was given back. */
static ALWAYS_INLINE void trace__death(enum log_kind kind, void *memory, size_t size, u64 ticks)
{
	if (memory)
		log__append((struct log_event){ kind, 0, ticks, (uintptr_t)memory, size });
}
