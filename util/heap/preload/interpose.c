// SPDX-License-Identifier: GPL-2.0
/* The C allocation functions. Each calls the next one of its name, whichever allocator that is. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/heap/preload/preload.h"

static struct {
	typeof(malloc) *malloc;
	typeof(calloc) *calloc;
	typeof(realloc) *realloc;
	typeof(free) *free;
	typeof(memalign) *memalign;
	typeof(aligned_alloc) *aligned_alloc;
	typeof(posix_memalign) *posix_memalign;
	typeof(valloc) *valloc;
	typeof(pvalloc) *pvalloc;
	typeof(mmap) *mmap;
	typeof(mremap) *mremap;
	typeof(munmap) *munmap;
	typeof(pthread_create) *pthread_create;
	typeof(dlclose) *dlclose;
} next;

static enum {
	UNSTARTED,
	FINDING,
	STARTED
} phase;

#define FIND_NEXT(name) (next.name = dlsym(RTLD_NEXT, #name))

/* The first call comes before the program has a second thread, as starting one goes through us. */
static NOINLINE bool start(void)
{
	int saved_errno = errno;

	if (phase == FINDING)
		return false;
	phase = FINDING;
	FIND_NEXT(malloc);
	FIND_NEXT(calloc);
	FIND_NEXT(realloc);
	FIND_NEXT(free);
	FIND_NEXT(memalign);
	FIND_NEXT(aligned_alloc);
	FIND_NEXT(posix_memalign);
	FIND_NEXT(valloc);
	FIND_NEXT(pvalloc);
	FIND_NEXT(mmap);
	FIND_NEXT(mremap);
	FIND_NEXT(munmap);
	FIND_NEXT(pthread_create);
	FIND_NEXT(dlclose);
	operators__find_next();
	phase = STARTED;

	callers__note_main_stack();
	block__open_log();
	errno = saved_errno;
	return true;
}

/* dlsym() allocates for its errors, and does without if that fails. */
static inline bool is_ready(void)
{
	return likely(phase == STARTED) || start();
}

void interpose__start(void)
{
	is_ready();
}

/* This leaves a mark in the log only if the program's malloc is ours, which the recorder checks. */
__attribute__((constructor)) static void announce(void)
{
	void *volatile memory;

	is_ready();
	self.is_probing = true;
	memory = malloc(1);
	self.is_probing = false;
	if (memory) {
		free(memory);
	} else {
		TRACED is_traced = trace__enter();

		if (is_traced)
			log__append((struct log_event){ .kind = LOG_FREE, .ticks = log__ticks() });
	}
}

/* The body of a function that returns new memory. */
#define ALLOCATE(size, next_call)                                                 \
	({                                                                        \
		bool ready = is_ready();                                          \
		struct call call = self.is_in_new ? self.call_of_new : THIS_CALL; \
		TRACED is_traced = trace__enter();                                \
		void *memory = ready ? (next_call) : NULL;                        \
                                                                                  \
		if (is_traced)                                                    \
			trace__birth(LOG_ALLOCATE, memory, size, call);           \
		memory;                                                           \
	})

EXPORTED void *malloc(size_t size)
{
	return unlikely(self.is_probing) ? NULL : ALLOCATE(size, next.malloc(size));
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	return ALLOCATE(nmemb * size, next.calloc(nmemb, size));
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return ALLOCATE(size, next.memalign(alignment, size));
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return ALLOCATE(size, next.aligned_alloc(alignment, size));
}

EXPORTED void *valloc(size_t size)
{
	return ALLOCATE(size, next.valloc(size));
}

EXPORTED void *pvalloc(size_t size)
{
	return ALLOCATE(size, next.pvalloc(size));
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int error = ENOMEM;

	ALLOCATE(size, (error = next.posix_memalign(memptr, alignment, size)) ? NULL : *memptr);
	return error;
}

/* glibc's reallocarray() comes here. */
EXPORTED void *realloc(void *ptr, size_t size)
{
	bool ready = is_ready();
	TRACED is_traced = trace__enter();
	u64 ticks = is_traced && ptr ? log__ticks() : 0;
	void *memory = ready ? next.realloc(ptr, size) : NULL;

	if (is_traced && (memory || !size)) {
		trace__death(LOG_FREE, ptr, 0, ticks);
		trace__birth(LOG_ALLOCATE, memory, size, THIS_CALL);
	}
	return memory;
}

EXPORTED void free(void *ptr)
{
	if (ptr && is_ready()) {
		TRACED is_traced = trace__enter();

		if (is_traced)
			trace__death(LOG_FREE, ptr, 0, log__ticks());
		next.free(ptr);
	}
}

static ALWAYS_INLINE void *map(void *addr, size_t len, int prot, int flags, int fd, off_t offset,
			       struct call call)
{
	bool ready = is_ready();
	TRACED is_traced = !self.is_in_new && trace__enter();
	void *memory = ready ? next.mmap(addr, len, prot, flags, fd, offset)
			     : (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);

	if (!is_traced || memory == MAP_FAILED)
		return memory;
	/* A file keeps its own name. */
	if (flags & MAP_ANONYMOUS)
		trace__birth(LOG_MAP, memory, len, call);
	else if (flags & MAP_FIXED)
		trace__death(LOG_UNMAP, memory, len, log__ticks());
	return memory;
}

EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	return map(addr, len, prot, flags, fd, offset, THIS_CALL);
}

EXPORTED void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
	return map(addr, len, prot, flags, fd, offset, THIS_CALL);
}

EXPORTED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
	bool ready = is_ready();
	TRACED is_traced = trace__enter();
	u64 ticks = log__ticks();
	void *wanted = NULL, *memory;
	va_list more;

	va_start(more, flags);
	if (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))
		wanted = va_arg(more, void *);
	va_end(more);
	memory = ready ? next.mremap(addr, old_len, new_len, flags, wanted) : MAP_FAILED;
	if (is_traced && memory != MAP_FAILED) {
		trace__death(LOG_UNMAP, addr, old_len, ticks);
		trace__birth(LOG_MAP, memory, new_len, THIS_CALL);
	}
	return memory;
}

EXPORTED int munmap(void *addr, size_t len)
{
	bool ready = is_ready();
	TRACED is_traced = !self.is_in_new && trace__enter();
	u64 ticks = log__ticks();
	int status = ready ? next.munmap(addr, len) : (int)syscall(SYS_munmap, addr, len);

	if (is_traced && !status)
		trace__death(LOG_UNMAP, addr, len, ticks);
	return status;
}

/* Another library may come to lie at the same addresses. */
EXPORTED int dlclose(void *handle)
{
	int status = is_ready() ? next.dlclose(handle) : -1;

	callers__forget();
	return status;
}

struct thread_start {
	void *(*_Atomic routine)(void *argument); /* NULL while this is free */
	void *argument;
	size_t stack_size;
};

/* For threads that have been created and have not yet run. */
static struct thread_start *claim_start(void *(*routine)(void *argument))
{
	static struct thread_start starts[1024];

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (atomic_compare_exchange_strong(&starts[i].routine, &(typeof(routine)){ NULL },
						   routine))
			return &starts[i];
	return NULL;
}

/*
 * pthread_getattr_np() would allocate. A thread's descriptor lies near the top of its stack, so the
 * half below that is surely stack.
 */
static void *note_stack_and_run(void *argument)
{
	struct thread_start *start = argument;
	void *(*routine)(void *argument) = start->routine;

	argument = start->argument;
	self.stack_low = (uintptr_t)pthread_self() - start->stack_size / 2;
	self.stack_high = (uintptr_t)__builtin_dwarf_cfa();
	start->routine = NULL;
	block__close_at_exit();
	return routine(argument);
}

static size_t stack_size_of(const pthread_attr_t *attr)
{
	pthread_attr_t defaults;
	size_t size = 0;

	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attr ?: &defaults, &size);
	pthread_attr_destroy(&defaults);
	return size;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
			    void *(*routine)(void *argument), void *arg)
{
	struct thread_start *start = is_ready() && is_tracing ? claim_start(routine) : NULL;
	int error;

	if (!start)
		return next.pthread_create(thread, attr, routine, arg);
	start->argument = arg;
	start->stack_size = stack_size_of(attr);
	error = next.pthread_create(thread, attr, note_stack_and_run, start);
	if (error)
		start->routine = NULL;
	return error;
}
