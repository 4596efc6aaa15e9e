/* SPDX-License-Identifier: GPL-2.0 */
/* A child under ptrace, to hold the evaluator against the processor. x86-64 hosts only. */
#pragma once

#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/insn/x86-state.h"

struct tracee {
	pid_t pid;
	struct user_regs_struct regs;
	u8 stack[256];
};

/* Where each register is in `regs`. */
static inline unsigned long long *tracee__register(struct tracee *tracee, enum x86_register reg)
{
	struct user_regs_struct *r = &tracee->regs;
	unsigned long long *places[] = { &r->rax, &r->rcx, &r->rdx, &r->rbx, &r->rsp, &r->rbp,
					 &r->rsi, &r->rdi, &r->r8,  &r->r9,  &r->r10, &r->r11,
					 &r->r12, &r->r13, &r->r14, &r->r15 };

	return places[reg];
}

/* False if it ended, or stopped for a fault. */
static inline bool tracee__wait(struct tracee *tracee)
{
	int status;

	if (waitpid(tracee->pid, &status, 0) < 0 || !WIFSTOPPED(status)) {
		tracee->pid = 0;
		return false;
	}
	ptrace(PTRACE_GETREGS, tracee->pid, NULL, &tracee->regs);
	return WSTOPSIG(status) == SIGTRAP || WSTOPSIG(status) == SIGSTOP;
}

/* Returns 0 in the child, once it is let go on. */
static inline pid_t tracee__fork(struct tracee *tracee)
{
	tracee->pid = fork();
	if (!tracee->pid) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			_exit(1);
		raise(SIGSTOP);
		return 0;
	}
	if (tracee->pid < 0 || !tracee__wait(tracee))
		abort();
	ptrace(PTRACE_SETOPTIONS, tracee->pid, NULL, PTRACE_O_EXITKILL);
	return tracee->pid;
}

static inline bool tracee__continue(struct tracee *tracee)
{
	return !ptrace(PTRACE_CONT, tracee->pid, NULL, NULL) && tracee__wait(tracee);
}

static inline bool tracee__step(struct tracee *tracee)
{
	return !ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, NULL) && tracee__wait(tracee);
}

static inline void tracee__kill(struct tracee *tracee)
{
	if (tracee->pid && !kill(tracee->pid, SIGKILL))
		tracee__wait(tracee);
}

static inline size_t tracee__read(const struct tracee *tracee, u64 address, void *to, size_t size)
{
	struct iovec ours = { to, size }, theirs = { (void *)address, size };
	ssize_t got = process_vm_readv(tracee->pid, &ours, 1, &theirs, 1, 0);

	return got < 0 ? 0 : got;
}

/* Its stack is valid until the next one. */
static inline struct x86_snapshot tracee__snapshot(struct tracee *tracee)
{
	struct x86_snapshot snapshot = {
		.flags = tracee->regs.eflags,
		.ip = tracee->regs.rip,
		.stack = tracee->stack,
		.stack_size = tracee__read(tracee, tracee->regs.rsp, tracee->stack,
					   sizeof(tracee->stack)),
	};

	for (int i = 0; i < NR_X86_REGISTERS; i++)
		snapshot.registers[i] = *tracee__register(tracee, i);
	return snapshot;
}

/* Whether all that the state claims to know of registers and flags is so. */
static inline bool state_agrees(const struct x86_state *state, const struct x86_snapshot *truth)
{
	const u16 flags =
		X86_CARRY | X86_PARITY | X86_ZERO | X86_SIGN | X86_DIRECTION | X86_OVERFLOW;

	for (int i = 0; i < NR_X86_REGISTERS; i++)
		if (!state->registers[i].doubt && state->registers[i].bits != truth->registers[i])
			return false;
	return !((state->flags ^ truth->flags) & state->flags_known & flags);
}
