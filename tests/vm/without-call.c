// SPDX-License-Identifier: GPL-2.0
/*
 * without-call perf_event_open|bpf ERRNO COMMAND...
 *
 * Runs the command under a seccomp filter that fails that system call, as a container's does.
 */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void forbid(unsigned int call, unsigned int code)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | code),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(filter) / sizeof(*filter), filter };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(1, "seccomp");
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: without-call perf_event_open|bpf ERRNO COMMAND...");
	forbid(strcmp(argv[1], "bpf") ? SYS_perf_event_open : SYS_bpf, strtoul(argv[2], NULL, 10));
	execvp(argv[3], &argv[3]);
	err(1, "%s", argv[3]);
}
