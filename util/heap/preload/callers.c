// SPDX-License-Identifier: GPL-2.0
/*
 * The call site that users want may be many frames up, past a container's allocator, and programs
 * have no frame pointers. Unwinding takes microseconds, so it is done once for each chain of calls.
 * A trie keeps the chains, innermost call first, and each node remembers where on the stack the
 * next return address lay. A later allocation follows those places: a load and a compare a frame.
 *
 * A frame whose size varies ends its chains once that is noticed. Until then the place may be
 * wrong, so only the thread's own stack, whose end is known, is ever read.
 */
#include <errno.h>
#include <sys/resource.h>
#include <unwind.h>

#include "util/heap/preload/preload.h"

#define MAX_CALLERS (512 * KIB)
/* Each frame costs time, and optimised code has few between the program and the allocator. */
#define DEEPEST_OPTIMISED_CHAIN 12
#define BUCKET_BITS 16
/* The kernel keeps at least this much below the main stack free of other mappings. */
#define MAIN_STACK_GAP (128 * MIB)
/* Return addresses may be signed in their top bits. */
#define ADDRESS_MASK (BIT(48) - 1)

#ifdef __powerpc64__
#define HIGHEST_RETURN_SLOT 16 /* the link register is saved in the caller's frame */
#else
#define HIGHEST_RETURN_SLOT (-8)
#endif

extern void *__libc_stack_end;

struct caller {
	uintptr_t return_address;
	const struct caller *inner;
	struct caller *_Atomic first_outer;
	struct caller *next_in_bucket;
	atomic_uint
		outer_slot; /* its offset from the innermost call's stack, plus 1; 0 at the end */
	u32 number;
};

static struct caller callers[MAX_CALLERS];
static atomic_size_t nr_callers;
static struct caller *_Atomic buckets[BIT(BUCKET_BITS)];

struct unwinding {
	struct call frames[LOG_DEEPEST_CHAIN];
	size_t count;
};

void callers__note_main_stack(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_STACK, &limit);
	self.stack_high = (uintptr_t)__libc_stack_end;
	self.stack_low = self.stack_high - min_u64(limit.rlim_cur, MAIN_STACK_GAP);
}

static inline struct caller *_Atomic *bucket_of(const struct caller *inner,
						uintptr_t return_address)
{
	return &buckets[((uintptr_t)inner * 64 + return_address) * 0x9e3779b97f4a7c15 >>
			(64 - BUCKET_BITS)];
}

static inline struct caller *find_known(const struct caller *inner, uintptr_t return_address)
{
	struct caller *caller =
		atomic_load_explicit(bucket_of(inner, return_address), memory_order_acquire);

	while (caller && (caller->return_address != return_address || caller->inner != inner))
		caller = caller->next_in_bucket;
	return caller;
}

void callers__forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		if (atomic_load_explicit(&buckets[i], memory_order_relaxed))
			buckets[i] = NULL;
}

/* Two threads may both add the same one, which does no harm. NULL when the trie is full. */
static struct caller *add(const struct caller *inner, uintptr_t return_address, u32 outer_slot)
{
	struct caller *_Atomic *bucket = bucket_of(inner, return_address);
	size_t index = nr_callers++;
	struct caller *caller;

	if (index >= MAX_CALLERS)
		return NULL;
	caller = &callers[index];
	*caller = (struct caller){ return_address, inner,      NULL,
				   *bucket,	   outer_slot, block__claim_caller() };
	log__append((struct log_event){ LOG_CALLER, caller->number, log__ticks(), return_address,
					inner ? inner->number : 0 });
	while (!atomic_compare_exchange_weak(bucket, &caller->next_in_bucket, caller))
		continue;
	return caller;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *argument)
{
	struct unwinding *unwinding = argument;
	struct call frame = { _Unwind_GetIP(context) & ADDRESS_MASK, _Unwind_GetCFA(context) };

	/* Our own frames, and the first of the program's, which is known. */
	if (unwinding->count == 1 && frame.stack <= unwinding->frames[0].stack)
		return _URC_NO_REASON;
	if (!frame.return_address || frame.stack <= unwinding->frames[unwinding->count - 1].stack ||
	    frame.stack + HIGHEST_RETURN_SLOT >= self.stack_high)
		return _URC_NORMAL_STOP;
	unwinding->frames[unwinding->count++] = frame;
	return unwinding->count < LOG_DEEPEST_CHAIN ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static u32 find_outer_slot(const struct unwinding *unwinding, size_t depth)
{
	const struct call *frame = &unwinding->frames[depth];

	if (depth + 1 == unwinding->count)
		return 0;
	for (uintptr_t slot = frame[1].stack + HIGHEST_RETURN_SLOT; slot >= frame->stack; slot -= 8)
		if ((*(const uintptr_t *)slot & ADDRESS_MASK) == frame[1].return_address)
			return slot - unwinding->frames[0].stack + 1;
	return 0;
}

/* Whether each frame begins with the address of the next one's beginning, as without -O. */
static bool has_frame_pointers(const struct unwinding *unwinding)
{
	uintptr_t saved = 0;

	for (size_t depth = 0; depth < DEEPEST_OPTIMISED_CHAIN; depth++) {
		u32 slot = find_outer_slot(unwinding, depth);
		const uintptr_t *record = (uintptr_t *)(unwinding->frames[0].stack + slot - 1) - 1;

		if (!slot || (depth && saved != (uintptr_t)record))
			return false;
		saved = *record;
	}
	return true;
}

static NOINLINE u32 learn(struct call call)
{
	struct unwinding unwinding = { .frames = { call }, .count = 1 };
	struct caller *inner = NULL;
	int saved_errno = errno;

	_Unwind_Backtrace(note_frame, &unwinding);
	errno = saved_errno;
	if (unwinding.count > DEEPEST_OPTIMISED_CHAIN && !has_frame_pointers(&unwinding))
		unwinding.count = DEEPEST_OPTIMISED_CHAIN;
	for (size_t depth = 0; depth < unwinding.count; depth++) {
		uintptr_t return_address = unwinding.frames[depth].return_address;
		u32 slot = find_outer_slot(&unwinding, depth);
		struct caller *caller =
			find_known(inner, return_address) ?: add(inner, return_address, slot);

		if (!caller)
			break;
		inner = caller;
		if (caller->outer_slot != slot)
			caller->outer_slot = 0;
		if (!caller->outer_slot)
			break;
	}
	return inner ? inner->number : 0;
}

/* On a coroutine's stack or a signal stack, the immediate caller is all there is. */
static NOINLINE u32 find_on_other_stack(struct call call)
{
	static const struct caller other_stack;
	const struct caller *caller = find_known(&other_stack, call.return_address)
					      ?: add(&other_stack, call.return_address, 0);

	return caller ? caller->number : 0;
}

u32 callers__find(struct call call)
{
	struct caller *caller = NULL, *outer;

	call.return_address &= ADDRESS_MASK;
	if (unlikely(call.stack < self.stack_low || call.stack >= self.stack_high))
		return find_on_other_stack(call);

	for (outer = find_known(NULL, call.return_address); outer;) {
		u32 slot = atomic_load_explicit(&outer->outer_slot, memory_order_relaxed);
		uintptr_t return_address;

		caller = outer;
		if (!slot)
			return caller->number;
		if (unlikely(call.stack + slot > self.stack_high))
			break;
		return_address = *(const uintptr_t *)(call.stack + slot - 1) & ADDRESS_MASK;
		outer = atomic_load_explicit(&caller->first_outer, memory_order_acquire);
		if (likely(outer && outer->return_address == return_address))
			continue;
		outer = find_known(caller, return_address);
		/* Set once, so that threads do not fight over the line. */
		if (!caller->first_outer)
			caller->first_outer = outer;
	}
	if (nr_callers >= MAX_CALLERS)
		return caller ? caller->number : 0;
	return learn(call);
}
