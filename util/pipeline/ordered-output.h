/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered pieces of text that workers fill at once, and that are written in order. */
#pragma once

#include "util/base/text.h"

struct ordered_output;

struct ordered_output *ordered_output__new(int fd, unsigned int nr_workers);
void ordered_output__free(struct ordered_output *output);

/*
 * An empty buffer for a piece. Pieces are numbered from 0, and begun in that order as the pool's
 * tasks are. It waits while the piece is too far ahead, and gives NULL once a write has failed.
 */
struct text *ordered_output__begin(struct ordered_output *output, size_t piece);
void ordered_output__end(struct ordered_output *output, size_t piece);

/* When all pieces have ended: tells of a failed write, and starts the numbers again. */
int ordered_output__settle(struct ordered_output *output, struct error *err);
