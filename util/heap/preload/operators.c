// SPDX-License-Identifier: GPL-2.0
/*
 * C++'s operators new and delete, under their mangled names. jemalloc and tcmalloc have their own,
 * which never call malloc. All take at most three words, so one type serves to pass them on.
 */
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/heap/preload/preload.h"

typedef void *pointer_t;
typedef pointer_t operator_fn(uintptr_t first, uintptr_t second, uintptr_t third);

/* clang-format off */
#define EACH_NEW(X)									\
	X(_Znwm)				X(_Znam)				\
	X(_ZnwmRKSt9nothrow_t)			X(_ZnamRKSt9nothrow_t)			\
	X(_ZnwmSt11align_val_t)			X(_ZnamSt11align_val_t)			\
	X(_ZnwmSt11align_val_tRKSt9nothrow_t)	X(_ZnamSt11align_val_tRKSt9nothrow_t)

#define EACH_DELETE(X)									\
	X(_ZdlPv)				X(_ZdaPv)				\
	X(_ZdlPvm)				X(_ZdaPvm)				\
	X(_ZdlPvRKSt9nothrow_t)			X(_ZdaPvRKSt9nothrow_t)			\
	X(_ZdlPvSt11align_val_t)		X(_ZdaPvSt11align_val_t)		\
	X(_ZdlPvmSt11align_val_t)		X(_ZdaPvmSt11align_val_t)		\
	X(_ZdlPvSt11align_val_tRKSt9nothrow_t)	X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
/* clang-format on */

#define DECLARE(name)                                               \
	EXPORTED operator_fn name;                                  \
	static operator_fn own##name __attribute__((alias(#name))); \
	static operator_fn *next##name;
EACH_NEW(DECLARE)
EACH_DELETE(DECLARE)

/*
 * A C program has no operators to pass calls on to. A plug-in that it loads later must get those
 * that it brings along, which may be its own. The loader overlooks a symbol whose value is 0.
 */
static void withdraw(operator_fn *own)
{
	ElfW(Sym) *symbol = NULL;
	Dl_info unused;
	void *page;

	if (!dladdr1(own, &unused, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return;
	page = (void *)((uintptr_t)&symbol->st_value & -getpagesize());
	if (mprotect(page, 1, PROT_READ | PROT_WRITE))
		return;
	symbol->st_value = 0;
	mprotect(page, 1, PROT_READ);
}

static operator_fn *find_next(const char *name, operator_fn *own)
{
	operator_fn *next = dlsym(RTLD_NEXT, name);

	if (!next)
		withdraw(own);
	return next;
}

void operators__find_next(void)
{
#define FIND(name) next##name = find_next(#name, own##name);
	EACH_NEW(FIND)
	EACH_DELETE(FIND)
	/* The program must not find our error later. */
	dlerror();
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
#define DEFINE_NEW(name)                                                  \
	pointer_t name(uintptr_t size, uintptr_t second, uintptr_t third) \
	{                                                                 \
		void *memory;                                             \
                                                                          \
		if (unlikely(!next##name))                                \
			interpose__start();                               \
		if (!self.is_in_new)                                      \
			self.call_of_new = THIS_CALL;                     \
		self.is_in_new = true;                                    \
		memory = next##name(size, second, third);                 \
		trace_new(memory, size, THIS_CALL);                       \
		return memory;                                            \
	}
EACH_NEW(DEFINE_NEW)

#define DEFINE_DELETE(name)                                                      \
	pointer_t name(uintptr_t memory, uintptr_t second, uintptr_t third)      \
	{                                                                        \
		if (unlikely(!next##name))                                       \
			interpose__start();                                      \
		TRACED is_traced = trace__enter();                               \
                                                                                 \
		if (is_traced)                                                   \
			trace__death(LOG_FREE, (void *)memory, 0, log__ticks()); \
		return next##name(memory, second, third);                        \
	}
EACH_DELETE(DEFINE_DELETE)
