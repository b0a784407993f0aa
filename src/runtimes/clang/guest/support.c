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
