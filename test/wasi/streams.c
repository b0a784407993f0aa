// Uses arguments, the environment, standard input, the heap and the clocks. The output is the same on Linux.
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) printf("[%s]\n", argv[i]);
  printf("GREETING=%s\n", getenv("GREETING"));

  struct pollfd input = {.fd = 0, .events = POLLIN};
  printf("ready: %d\n", poll(&input, 1, 5000));
  long long sum = 0, value;
  while (scanf("%lld", &value) == 1) sum += value;
  printf("sum: %lld\n", sum);

  size_t size = 40 << 20;
  char *volatile block = malloc(size);
  memset(block, argc, size);
  printf("last byte: %d\n", block[size - 1]);

  double start = now();
  usleep(30000);
  printf("slept: %d, after 2020: %d\n", now() - start >= 0.03, time(NULL) > 1577836800);

  unsigned char first[16], second[16];
  if (getentropy(first, sizeof first) || getentropy(second, sizeof second)) return 1;
  printf("random: %d\n", memcmp(first, second, sizeof first) != 0);
  fputs("done\n", stderr);
  return 7;
}
