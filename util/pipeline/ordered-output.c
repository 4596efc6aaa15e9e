// SPDX-License-Identifier: GPL-2.0
/*
 * No thread is set aside for writing. The worker that ends the piece whose turn it is writes that
 * one and the finished ones behind it; any other leaves its piece in the ring and goes on.
 */
#include "util/pipeline/ordered-output.h"

#include <pthread.h>

#include "util/base/vec.h"

#define PIECES_AHEAD_PER_WORKER 3

struct piece {
	struct text *text;
	bool finished;
};

struct ordered_output {
	int fd;
	pthread_mutex_t lock;
	pthread_cond_t written;
	struct piece *ring;
	size_t ring_size;
	size_t turn;
	VEC(struct text *) spare; /* the last is the likeliest to be in a cache */
	bool failed;
	struct error failure;
};

struct ordered_output *ordered_output__new(int fd, unsigned int nr_workers)
{
	struct ordered_output *output = must_calloc(1, sizeof(*output));

	output->fd = fd;
	output->ring_size = (size_t)PIECES_AHEAD_PER_WORKER * nr_workers;
	output->ring = must_calloc(output->ring_size, sizeof(*output->ring));
	pthread_mutex_init(&output->lock, NULL);
	pthread_cond_init(&output->written, NULL);
	return output;
}

static void free_buffer(struct text *text)
{
	if (text)
		text__free(text);
	free(text);
}

void ordered_output__free(struct ordered_output *output)
{
	for (size_t i = 0; i < output->ring_size; i++)
		free_buffer(output->ring[i].text);
	vec__each(text, &output->spare)
		free_buffer(*text);
	vec__free(&output->spare);
	free(output->ring);
	free(output);
}

static struct piece *piece_at(const struct ordered_output *output, size_t number)
{
	return &output->ring[number % output->ring_size];
}

static struct text *take_buffer(struct ordered_output *output)
{
	if (output->spare.count)
		return output->spare.at[--output->spare.count];
	/* Its length changes with every append, so it shares no cache line with another's. */
	return must_calloc(1, 256);
}

struct text *ordered_output__begin(struct ordered_output *output, size_t piece)
{
	struct text *text = NULL;

	pthread_mutex_lock(&output->lock);
	while (!output->failed && piece >= output->turn + output->ring_size)
		pthread_cond_wait(&output->written, &output->lock);
	if (!output->failed)
		text = piece_at(output, piece)->text = take_buffer(output);
	pthread_mutex_unlock(&output->lock);
	return text;
}

/* Called with the lock held, which it drops while it writes. */
static void write_finished(struct ordered_output *output)
{
	for (struct piece *piece; !output->failed;) {
		int status;

		piece = piece_at(output, output->turn);
		if (!piece->finished)
			return;
		pthread_mutex_unlock(&output->lock);
		status = text__flush(piece->text, output->fd, &output->failure);
		pthread_mutex_lock(&output->lock);

		vec__push(&output->spare, piece->text);
		*piece = (struct piece){ 0 };
		output->failed = status;
		output->turn++;
		pthread_cond_broadcast(&output->written);
	}
}

void ordered_output__end(struct ordered_output *output, size_t piece)
{
	pthread_mutex_lock(&output->lock);
	piece_at(output, piece)->finished = true;
	if (piece == output->turn)
		write_finished(output);
	pthread_mutex_unlock(&output->lock);
}

int ordered_output__settle(struct ordered_output *output, struct error *err)
{
	output->turn = 0;
	if (!output->failed)
		return 0;
	*err = output->failure;
	return -1;
}
