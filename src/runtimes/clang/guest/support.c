// Linked into every program. What is weak gives way to a function of the program's own.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

size_t __real___stdio_read(FILE *, unsigned char *, size_t);
int __real_clock_nanosleep(clockid_t, int, const struct timespec *, struct timespec *);

// Output is seldom a terminal here, so without these two a prompt would wait in its buffer while the program waits too.
size_t __wrap___stdio_read(FILE *file, unsigned char *into, size_t length) {
  if (file == stdin) fflush(stdout);
  return __real___stdio_read(file, into, length);
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
  fflush(stdout);
  return __real_clock_nanosleep(clock, flags, time, left);
}

// The library's own traps, which would add a line about unreachable code to each failed assertion.
__attribute__((weak)) void abort(void) { _Exit(128 + 6); }

// As C has it for a host with no shell. A call such as system("clear") should not keep a program from linking.
__attribute__((weak)) int system(const char *command) {
  if (!command) return 0;
  fflush(stdout);
  fprintf(stderr, "system(\"%s\"): a WASI program cannot start another\n", command);
  errno = ENOSYS;
  return -1;
}

// The sequence of glibc's rand(), so that a program with a fixed seed prints what it does on Linux. Each number is the
// sum of the 31st and the 3rd before it.
enum { LONG_LAG = 31, SHORT_LAG = 3, DISCARDED = 310 };
static unsigned history[LONG_LAG];
static int oldest = -1;

static int draw(void) {
  unsigned sum = history[oldest] += history[(oldest + LONG_LAG - SHORT_LAG) % LONG_LAG];
  oldest = (oldest + 1) % LONG_LAG;
  return sum >> 1;
}

static void seedWith(int seed) {
  history[0] = seed = seed ? seed : 1;
  for (int index = 1; index < LONG_LAG; index++) {
    seed = 16807LL * seed % 2147483647;
    history[index] = seed = seed < 0 ? seed + 2147483647 : seed;
  }
  oldest = SHORT_LAG;
  for (int count = 0; count < DISCARDED; count++) draw();
}

__attribute__((weak)) void srand(unsigned seed) { seedWith(seed); }

__attribute__((weak)) int rand(void) {
  if (oldest < 0) seedWith(1);
  return draw();
}

// For a program that could not be given a 64-bit `long`: see wide-long.ts.
#define ON_OVERFLOW(operation)                                                                  \
  __attribute__((weak)) void __ubsan_handle_##operation##_overflow_minimal_abort(void) {        \
    fflush(stdout);                                                                             \
    fputs("A value is too large for this sandbox's 32-bit long. Use long long.\n", stderr);     \
    _Exit(134);                                                                                 \
  }
ON_OVERFLOW(add)
ON_OVERFLOW(sub)
ON_OVERFLOW(mul)
ON_OVERFLOW(negate)
ON_OVERFLOW(divrem)
