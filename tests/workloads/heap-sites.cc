// SPDX-License-Identifier: GPL-2.0
/*
 * Allocates in every way that --heap follows, and faults one fresh page of each allocation. It
 * prints that page's address with the line that allocated it, which is what a report should say.
 */
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <new>
#include <thread>
#include <vector>

constexpr size_t PAGE = 4096, SIZE = 4 * PAGE;

struct alignas(256) aligned {
	char bytes[SIZE];
};

static void touch(void *memory, int line)
{
	auto *page =
		reinterpret_cast<char *>((reinterpret_cast<uintptr_t>(memory) + 2 * PAGE) & -PAGE);

	madvise(page, PAGE, MADV_DONTNEED);
	*static_cast<volatile char *>(page + 77) = 1;
	dprintf(STDOUT_FILENO, "%d %lx %d\n", getpid(), reinterpret_cast<uintptr_t>(page + 77),
		line);
}

#define TOUCH(memory) touch(memory, __LINE__)

static void *map_anonymous(size_t size, int *line)
{
	*line = __LINE__ + 1;
	void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

	touch(memory, *line);
	return memory;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
static void in_c()
{
	static char text[SIZE];
	void *memory;
	int line;

	TOUCH(memory = malloc(SIZE));
	free(memory);
	TOUCH(memory = malloc(SIZE));
	TOUCH(realloc(memory, 100 * SIZE));
	TOUCH(calloc(4, PAGE));
	TOUCH(reallocarray(nullptr, 4, PAGE));
	TOUCH(aligned_alloc(64, SIZE));
	TOUCH(memalign(64, SIZE));
	TOUCH(posix_memalign(&memory, 64, SIZE) ? nullptr : memory);
	memset(text, 'x', SIZE - 1);
	TOUCH(strdup(text));

	memory = map_anonymous(2 * SIZE, &line);
	munmap(memory, SIZE);
	memory = static_cast<char *>(memory) + SIZE;
	touch(memory, line);
	TOUCH(mremap(memory, SIZE, 100 * SIZE, MREMAP_MAYMOVE));
}

static void in_cxx()
{
	std::map<int, std::array<char, SIZE>> map;
	std::vector<char> first, second;
	std::vector<std::vector<char>> rows, copy;
	volatile size_t too_much = SIZE_MAX / 4;

	try {
		TOUCH(new char[too_much]);
	} catch (const std::bad_alloc &) {
		TOUCH(new char[SIZE]);
	}
	TOUCH(new (std::nothrow) char[SIZE]);
	TOUCH(new aligned);
	TOUCH((first.resize(SIZE), first.data()));
	TOUCH((second.resize(SIZE), second.data()));
	rows.push_back(first);
	TOUCH((copy.assign(rows.begin(), rows.end()), copy[0].data()));
	TOUCH(map[1].data());
	TOUCH(std::make_shared<aligned>().get());
}

int main(int argc, char **argv)
{
	const int line = __LINE__ + 1;
	void *inherited = malloc(SIZE);

	in_c();
	in_cxx();
	if (argc > 1)
		return 0;
	std::thread(in_cxx).join();
	if (!fork()) {
		touch(inherited, line);
		in_c();
		execl(argv[0], argv[0], "again", nullptr);
	}
	wait(nullptr);
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
