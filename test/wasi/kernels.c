// Small workloads with different shapes of loop and call. Usage: kernels NAME SCALE. Prints a checksum.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t state = 1;
static uint32_t next(void) { return state = state * 1664525u + 1013904223u; }

static uint32_t fib(uint32_t n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static uint32_t calls(void) { return fib(27 + (next() >> 31)); }

static uint32_t sieve(void) {
  static char crossed[500000];
  uint32_t primes = 0;
  memset(crossed, 0, sizeof crossed);
  for (uint32_t n = 2; n < sizeof crossed; n++) {
    if (crossed[n]) continue;
    primes++;
    for (uint32_t multiple = 2 * n; multiple < sizeof crossed; multiple += n) crossed[multiple] = 1;
  }
  return primes;
}

static uint32_t matrix(void) {
  enum { N = 120 };
  static double a[N][N], b[N][N], c[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = next() >> 28, b[i][j] = next() >> 28, c[i][j] = 0;
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++) c[i][j] += a[i][k] * b[k][j];
  return c[next() % N][next() % N];
}

static int compare(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

static uint32_t sort(void) {
  enum { N = 5000 };
  static uint32_t values[N];
  for (int i = 0; i < N; i++) values[i] = next();
  qsort(values, N, sizeof *values, compare);
  return values[N / 2];
}

static uint32_t hash(void) {
  static unsigned char text[1 << 20];
  uint32_t sum = 2166136261u;
  text[next() % sizeof text]++;
  for (size_t i = 0; i < sizeof text; i++) sum = (sum ^ text[i]) * 16777619u;
  return sum;
}

static uint32_t format(void) {
  char line[64];
  uint32_t sum = 0;
  for (int i = 0; i < 3000; i++) {
    uint32_t value = next();
    snprintf(line, sizeof line, "%u %.3f", value >> 8, value / 7.0);
    sum += strlen(line) + strtoul(line, NULL, 10);
  }
  return sum;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    uint32_t (*run)(void);
  } kernels[] = {{"calls", calls}, {"sieve", sieve}, {"matrix", matrix}, {"sort", sort}, {"hash", hash}, {"format", format}};
  for (size_t i = 0; argc == 3 && i < sizeof kernels / sizeof *kernels; i++) {
    if (strcmp(argv[1], kernels[i].name)) continue;
    uint32_t sum = 0;
    for (int round = atoi(argv[2]); round > 0; round--) sum = sum * 31 + kernels[i].run();
    printf("%u\n", sum);
    return 0;
  }
  fputs("usage: kernels NAME SCALE\n", stderr);
  return 2;
}
