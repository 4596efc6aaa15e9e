/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fake PMUs sample nothing by themselves. A program describes an access in an ioctl on their
 * device, and the event that runs on its CPU records it. With no such event the ioctl fails with
 * EAGAIN, so the program knows exactly what a recording must hold.
 */
#pragma once

#include <linux/ioctl.h>
#include <linux/types.h>

enum access_fate {
	ACCESS_RECORDED,
	ACCESS_COLLIDES, /* SPE: recorded, and its buffer is flagged */
	ACCESS_IS_CUT,	 /* SPE: only its first half is written, and the event stops */
};

struct access {
	__u64 ip;
	__u64 address;
	__u64 weight;	/* union perf_sample_weight */
	__u64 data_src; /* SPE takes only the operation */
	__u64 fate;
};

#define SAMPLE_ACCESS _IOW('m', 1, struct access)
