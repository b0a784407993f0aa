// This never ends, and catching errors does not help it.
// The page stays quick, and the time limit stops it.
// Try a fuel limit too, or open memory.js and run that file.
console.log("Counting for ever…");

let count = 0;
while (true) {
  try {
    count += 1;
    if (count % 2_000_000 === 0) console.log(count);
  } catch {
    console.log("A limit cannot be caught.");
  }
}
