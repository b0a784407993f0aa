/**
 * The files that load on first use, by their paths below `guest/`. The build reads this list and makes each an entry of
 * its own, so that a program that does not need it neither fetches nor runs it.
 */
export interface LazyFiles {
  "assert/call-tracker": typeof import("../assert/call-tracker.ts");
  "assert/diff": typeof import("../assert/diff.ts");
  "buffer/text": typeof import("../buffer/text.ts");
  "child-process/channel": typeof import("../child-process/channel.ts");
  "console/table": typeof import("../console/table.ts");
  "crypto/ciphers": typeof import("../crypto/ciphers.ts");
  "crypto/subtle": typeof import("../crypto/subtle.ts");
  "events/async-resource": typeof import("../events/async-resource.ts");
  "events/waiting": typeof import("../events/waiting.ts");
  "fs/callback-forms": typeof import("../fs/callback-forms.ts");
  "fs/file-handle": typeof import("../fs/file-handle.ts");
  "fs/streams": typeof import("../fs/streams.ts");
  "fs/trees": typeof import("../fs/trees.ts");
  "fs/watch": typeof import("../fs/watch.ts");
  "fs/watch-file": typeof import("../fs/watch-file.ts");
  "intl/intl": typeof import("../intl/intl.ts");
  "keys/exports": typeof import("../keys/exports.ts");
  "keys/web-pairs": typeof import("../keys/web-pairs.ts");
  "loader/lookup": typeof import("../loader/lookup.ts");
  "missing/modules": typeof import("../missing/modules.ts");
  "net/block-list": typeof import("../net/block-list.ts");
  "path/win32": typeof import("../path/win32.ts");
  "performance/histogram": typeof import("../performance/histogram.ts");
  "process/extras": typeof import("../process/extras.ts");
  "process/flags": typeof import("../process/flags.ts");
  "process/stdin": typeof import("../process/stdin.ts");
  "process/terminal-output": typeof import("../process/terminal-output.ts");
  "readline/editor": typeof import("../readline/editor.ts");
  "readline/keypress": typeof import("../readline/keypress.ts");
  "repl/cells": typeof import("../repl/cells.ts");
  "repl/repl": typeof import("../repl/repl.ts");
  "stream/web-adapters": typeof import("../stream/web-adapters.ts");
  "test-runner/cli": typeof import("../test-runner/cli.ts");
  "test-runner/mock": typeof import("../test-runner/mock.ts");
  "test-runner/reporters/dot": typeof import("../test-runner/reporters/dot.ts");
  "test-runner/reporters/spec": typeof import("../test-runner/reporters/spec.ts");
  "test-runner/reporters/tap": typeof import("../test-runner/reporters/tap.ts");
  "threads/copies": typeof import("../threads/copies.ts");
  "threads/thread": typeof import("../threads/thread.ts");
  "threads/worker": typeof import("../threads/worker.ts");
  "trace/call-site": typeof import("../trace/call-site.ts");
  "url/globals": typeof import("../url/globals.ts");
  "util/mime": typeof import("../util/mime.ts");
  "util/parse-args": typeof import("../util/parse-args.ts");
  "util/parse-env": typeof import("../util/parse-env.ts");
  "util/system-errors": typeof import("../util/system-errors.ts");
  "web/blob": typeof import("../web/blob.ts");
  "web/events": typeof import("../web/events.ts");
  "web/fetch": typeof import("../web/fetch.ts");
  "web/http-messages": typeof import("../web/http-messages.ts");
  "web/messaging": typeof import("../web/messaging.ts");
  "web/structured-clone": typeof import("../web/structured-clone.ts");
  "web/text-codecs": typeof import("../web/text-codecs.ts");
  "zlib/brotli": typeof import("../zlib/brotli.ts");
  "zlib/compression-streams": typeof import("../zlib/compression-streams.ts");
  "zlib/streams": typeof import("../zlib/streams.ts");
}
