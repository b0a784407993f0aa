// Works on files through the C library, and prints what it finds. The output is the same on Linux.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAILS(call, code) printf("%s: %s\n", #call, (call) < 0 && errno == (code) ? #code : "unexpected")

static void show(const char *path) {
  char text[64] = {0};
  FILE *file = fopen(path, "r");
  if (!file) exit(3);
  printf("%s: %zu bytes, %s\n", path, fread(text, 1, sizeof text - 1, file), text);
  fclose(file);
}

static void put(const char *path, const char *mode, const char *text) {
  FILE *file = fopen(path, mode);
  if (!file || fputs(text, file) < 0 || fclose(file)) exit(4);
}

int main(void) {
  struct stat info;
  char name[64];

  mkdir("notes", 0777);
  put("notes/a.txt", "w", "first");
  put("notes/a.txt", "a", " second");
  put("notes/a.txt", "r+", "F");
  rename("notes/a.txt", "notes/../b.txt");
  show("./b.txt");
  symlink("../b.txt", "notes/soft");
  link("b.txt", "hard");
  truncate("hard", 5);
  show("notes/soft");
  stat("b.txt", &info);
  printf("%d links, %d bytes\n", (int)info.st_nlink, (int)info.st_size);
  printf("%.*s\n", (int)readlink("notes/soft", name, sizeof name), name);

  struct timespec times[2] = {{1, 2}, {1700000000, 123456789}};
  utimensat(AT_FDCWD, "b.txt", times, 0);
  stat("hard", &info);
  printf("%lld.%ld\n", (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);

  FAILS(open("missing", O_RDONLY), ENOENT);
  FAILS(open("b.txt", O_WRONLY | O_CREAT | O_EXCL, 0666), EEXIST);
  FAILS(open("notes", O_WRONLY), EISDIR);
  FAILS(open("b.txt/x", O_RDONLY), ENOTDIR);
  FAILS(rmdir("notes"), ENOTEMPTY);
  FAILS(write(open("b.txt", O_RDONLY), "x", 1), EBADF);
  FAILS(write(open("/dev/full", O_WRONLY), "x", 1), ENOSPC);
  put("/dev/null", "w", "nothing");
  printf("terminal: %d\n", isatty(open("/dev/null", O_RDONLY)));

  // Far more names than one read of the folder holds, each removed as it is listed.
  mkdir("many", 0777);
  for (int i = 0; i < 2000; i++) {
    snprintf(name, sizeof name, "many/file-%d", i);
    put(name, "w", "");
  }
  DIR *folder = opendir("many");
  int removed = 0;
  for (struct dirent *entry; (entry = readdir(folder));)
    removed += entry->d_type == DT_REG && unlinkat(dirfd(folder), entry->d_name, 0) == 0;
  closedir(folder);
  printf("removed %d, then the folder: %d\n", removed, rmdir("many"));

  if (chdir("notes")) return 5;
  show("soft");
  fflush(stdout);
  if (!freopen("log", "w", stdout)) return 6;
  puts("in the log");
  fflush(stdout);
  stat("log", &info);
  return info.st_size;
}
