// Something is missing from this table.
const NUMERALS = [
  [100, "C"],
  [90, "XC"],
  [50, "L"],
  [10, "X"],
  [9, "IX"],
  [5, "V"],
  [4, "IV"],
  [1, "I"],
];

export function roman(number) {
  let [text, left] = ["", number];
  for (const [value, letters] of NUMERALS) {
    text += letters.repeat(Math.floor(left / value));
    left %= value;
  }
  return text;
}
