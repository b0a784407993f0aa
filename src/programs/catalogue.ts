/**
 * The shell's assets, and the programs in each. The asset `shell-NAME` is built from `entries/NAME.ts`, whose default
 * export maps these names to programs. This list is in the kernel's own script, so finding a name loads nothing.
 */
export const CATALOGUE: Readonly<Record<string, string>> = {
  bash: "[ bash echo false kill printf pwd sh test true",
  files:
    "arch basename chgrp chmod chown cp date dd df dirname du expr file find hostname id install ln ls mkdir mkfifo " +
    "mktemp mv nproc pgrep pkill printenv ps readlink realpath rm rmdir stat touch tree truncate tty uname unlink which " +
    "whoami xargs",
  wrappers: "clear env nice nohup sleep stdbuf stty timeout tput",
  archive: "gunzip gzip tar zcat",
  text: "cat cut egrep fgrep grep head sed seq sort tail tee tr uniq wc yes",
  "more-text":
    "b2sum base32 base64 cksum column comm expand factor fmt fold hexdump join md5sum nl numfmt od paste rev sha1sum " +
    "sha224sum sha256sum sha384sum sha512sum shasum shuf split strings tac tsort unexpand xxd",
  awk: "awk gawk",
  bc: "bc",
  curl: "curl",
  jq: "jq",
  make: "make",
  rg: "rg",
  zip: "unzip zip",
  diff: "cmp diff patch",
  npm: "npm npx",
  pip: "pip pip3",
  git: "git",
  sandglass: "sandglass",
};
