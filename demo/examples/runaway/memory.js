// This asks for more and more, until it is refused.
const hoard = [];
while (true) {
  hoard.push(new Uint8Array(16 * 2 ** 20));
  console.log(`${hoard.length * 16} MiB`);
}
