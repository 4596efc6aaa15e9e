// SPDX-License-Identifier: GPL-2.0
/*
 * C++'s operators new and delete, under their mangled names. jemalloc and tcmalloc have their own,
 * which never call malloc. All take at most three words, so one type serves to pass them on.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "util/heap/preload/preload.h"

typedef void *pointer_t;
typedef pointer_t operator_fn(uintptr_t first, uintptr_t second, uintptr_t third);

enum operator_flag {
	ALIGNED = BIT(0), /* the second word is the alignment */
	NOTHROW = BIT(1),
};

/* clang-format off */
#define EACH_NEW(X)								\
	X(_Znwm, 0)					X(_Znam, 0)		\
	X(_ZnwmRKSt9nothrow_t, NOTHROW)			X(_ZnamRKSt9nothrow_t, NOTHROW)		\
	X(_ZnwmSt11align_val_t, ALIGNED)		X(_ZnamSt11align_val_t, ALIGNED)	\
	X(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)		\
	X(_ZnamSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)

#define EACH_DELETE(X)								\
	X(_ZdlPv, 0)					X(_ZdaPv, 0)		\
	X(_ZdlPvm, 0)					X(_ZdaPvm, 0)		\
	X(_ZdlPvRKSt9nothrow_t, 0)			X(_ZdaPvRKSt9nothrow_t, 0)	\
	X(_ZdlPvSt11align_val_t, 0)			X(_ZdaPvSt11align_val_t, 0)	\
	X(_ZdlPvmSt11align_val_t, 0)			X(_ZdaPvmSt11align_val_t, 0)	\
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t, 0)	X(_ZdaPvSt11align_val_tRKSt9nothrow_t, 0)
/* clang-format on */

#define DECLARE(name, flags)       \
	EXPORTED operator_fn name; \
	static operator_fn *next##name;
EACH_NEW(DECLARE)
EACH_DELETE(DECLARE)

void operators__find_next(void)
{
#define FIND(name, flags) next##name = dlsym(RTLD_NEXT, #name);
	EACH_NEW(FIND)
	EACH_DELETE(FIND)
	/* A C program has none of them, and must not find our error later. */
	dlerror();
}

/*
 * A C program has loaded a C++ plug-in since. Its runtime's operators are malloc and free, and
 * only it knows how to throw.
 */
static NOINLINE void *new_for_plugin(const char *name, int flags, uintptr_t size, uintptr_t second,
				     uintptr_t third)
{
	static const char *const runtimes[] = { "libstdc++.so.6", "libc++.so.1" };
	void *memory = flags & ALIGNED ? aligned_alloc(second, align_up(size ?: 1, second))
				       : malloc(size ?: 1);

	for (size_t i = 0; !memory && i < ARRAY_SIZE(runtimes); i++) {
		void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
		operator_fn *own = runtime ? dlsym(runtime, name) : NULL;

		if (own)
			return own(size, second, third);
	}
	if (!memory && !(flags & NOTHROW))
		abort();
	return memory;
}

/* Unless the operator called malloc, which has logged it. */
static ALWAYS_INLINE void trace_new(void *memory, size_t size, struct call call)
{
	TRACED is_traced =
		(self.is_in_new || self.last_address != (uintptr_t)memory) && trace__enter();

	self.is_in_new = false;
	if (is_traced)
		trace__birth(LOG_ALLOCATE, memory, size, call);
}

/* An exception would leave `is_inside` set. It clears `is_in_new`, by allocating itself. */
#define DEFINE_NEW(name, flags)                                                           \
	pointer_t name(uintptr_t size, uintptr_t second, uintptr_t third)                 \
	{                                                                                 \
		operator_fn *next = next##name ?: interpose__start() ? next##name : NULL; \
		void *memory;                                                             \
                                                                                          \
		self.is_in_new = true;                                                    \
		memory = next ? next(size, second, third)                                 \
			      : new_for_plugin(#name, flags, size, second, third);        \
		trace_new(memory, size, THIS_CALL);                                       \
		return memory;                                                            \
	}
EACH_NEW(DEFINE_NEW)

#define DEFINE_DELETE(name, flags)                                                        \
	pointer_t name(uintptr_t memory, uintptr_t second, uintptr_t third)               \
	{                                                                                 \
		operator_fn *next = next##name ?: interpose__start() ? next##name : NULL; \
		TRACED is_traced = trace__enter();                                        \
                                                                                          \
		if (is_traced)                                                            \
			trace__death(LOG_FREE, (void *)memory, 0, log__ticks());          \
		if (next)                                                                 \
			next(memory, second, third);                                      \
		else                                                                      \
			free((void *)memory);                                             \
		return NULL;                                                              \
	}
EACH_DELETE(DEFINE_DELETE)
