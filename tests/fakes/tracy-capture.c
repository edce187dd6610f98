/*
 * Stages what the real tracy-capture will not do on demand. It says what the
 * real one says, and saves the bytes that it was sent as one block.
 * $FAKE_CAPTURE names a way to misbehave.
 */
#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <unistd.h>

#include "lib/base/base.h"

enum {
	PROTOCOL = 76,
	SLOW_STEPS = 15, /* of 100 ms */
};

static volatile sig_atomic_t interrupted;
static char trace[4096];
static uint32_t length;

static bool is_mode(const char *name)
{
	const char *mode = getenv("FAKE_CAPTURE");

	return mode && !strcmp(mode, name);
}

static void on_interrupt(int number)
{
	interrupted = number;
}

static int connect_to(const char *host, const char *port)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons((uint16_t)strtol(port, NULL, 10)),
	};

	inet_pton(AF_INET, host, &address.sin_addr);
	for (;; poll(NULL, 0, 1)) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (!connect(fd, (struct sockaddr *)&address, sizeof address))
			return fd;
		close(fd);
	}
}

static bool shake_hands(int fd)
{
	const struct {
		char magic[8];
		uint32_t protocol;
	} hello = { "TracyPrf", PROTOCOL };
	char answer;

	return write(fd, &hello, sizeof hello) > 0 &&
	       read(fd, &answer, 1) == 1 && answer == 1;
}

static void record(int fd)
{
	struct pollfd client = { fd, POLLIN, 0 };

	while (!interrupted) {
		if (poll(&client, 1, is_mode("silent") ? -1 : 100) > 0) {
			ssize_t count =
				read(fd, trace + length, sizeof trace - length);

			if (count <= 0)
				break;
			length += (uint32_t)count;
		} else if (isatty(STDOUT_FILENO)) {
			printf("\033[2K\r   0.00 Kbps | Tx: %u bytes", length);
			fflush(stdout);
		}
	}
}

static void dawdle(FILE *file)
{
	for (int i = 0; i < SLOW_STEPS; i++) {
		if (is_mode("slow-busy")) {
			/* Ticks of 10 ms, from a call that every kernel has. */
			for (clock_t start = times(NULL);
			     times(NULL) - start < 10;)
				;
			continue;
		}
		if (is_mode("slow-growing"))
			fwrite("\0\0\0", 4, 1, file);
		else if (is_mode("slow-talking"))
			putchar('.');
		else
			return;
		fflush(NULL);
		poll(NULL, 0, 100);
	}
}

static int save(const char *path)
{
	FILE *file = is_mode("no-file") ? NULL : fopen(path, "w");

	if (!file || is_mode("empty"))
		return file ? fclose(file) : 0;
	fwrite(is_mode("foreign") ? "other!" : "tr\375P\1\4", 6, 1, file);
	dawdle(file);
	fwrite(&length, sizeof length, 1, file);
	fflush(file);
	while (is_mode("hang"))
		pause();
	fwrite(trace, 1, length - is_mode("cut"), file);
	fclose(file);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 8 || is_mode("refuse")) {
		puts("Cannot open output file for writing!");
		return 5;
	}
	unlink(argv[2]);
	printf("Connecting to %s:%s...", argv[5], argv[7]);
	fflush(stdout);

	int fd = connect_to(argv[5], argv[7]);

	if (!shake_hands(fd)) {
		puts("\nThe client uses incompatible protocol version.");
		return 1;
	}
	if (is_mode("preempted"))
		poll(NULL, 0, 700);
	puts("\nTimer resolution: 1 ns");
	signal(SIGINT, on_interrupt);
	if (is_mode("crash"))
		raise(SIGKILL);
	record(fd);
	close(fd);
	while (is_mode("stuck")) {
		printf("\r   0.00 Kbps | Tx: 0 bytes");
		fflush(stdout);
		pause();
	}
	/* So that a test can tell that the tool was signalled. */
	if (interrupted)
		length +=
			(uint32_t)snprintf(trace + length, 16, "[interrupted]");
	printf("\nSaving trace...");
	fflush(stdout);
	return save(argv[2]);
}
