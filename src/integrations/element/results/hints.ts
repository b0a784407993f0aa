import type { Language } from "../../../protocol/languages.ts";

/** A pattern for an error's message, and the sentence for it, in which $1 and $2 are the pattern's groups. */
type Hints = readonly (readonly [message: RegExp, sentence: string])[];

// The first that matches wins, so the narrower of two comes first.
const PYTHON: Hints = [
  [/^SyntaxError: expected ':'/, "This line needs a colon at its end."],
  [
    /^SyntaxError: unterminated (triple-quoted )?[ft]?-?string/,
    "Some text starts with a quotation mark here, and the matching one is missing.",
  ],
  [/^SyntaxError: '(.)' was never closed/, "A $1 is opened here and never closed."],
  [/^SyntaxError: (?:unmatched|closing parenthesis) '(.)'/, "This $1 has no matching bracket before it."],
  [/^SyntaxError: Missing parentheses in call to 'print'/, 'print needs round brackets, as in print("Hello").'],
  [/^SyntaxError: .*Maybe you meant '=='/, "One = gives a name a value. To compare two things, write ==."],
  [/^SyntaxError: .*forgot a comma/, "Two things stand side by side here, with no comma or operator between them."],
  [/^SyntaxError: invalid character '([“”‘’])'/, "$1 is a curly quotation mark, and Python needs a straight one."],
  [
    /^SyntaxError: '(return|break|continue)' (outside|not properly)/,
    "This $1 is not inside what it should leave. Check its indentation.",
  ],
  [
    /^SyntaxError: /,
    "Python cannot read this line. Look for a missing bracket, quotation mark or colon, here or just above.",
  ],
  [/^IndentationError: expected an indented block/, "The line after a colon must be indented."],
  [/^IndentationError: unexpected indent/, "This line is indented, but no line with a colon opens a block for it."],
  [/^(Indentation|Tab)Error: /, "This line's indentation does not line up with the lines above it."],
  [/^NameError: name '(\w+)'.* Did you forget to import/, "$1 must be imported first, with import $1."],
  [/^NameError: name '(\w+)'.* Did you mean: '([\w.]+)'/, "Nothing is called $1. Did you mean $2?"],
  [
    /^NameError: name '(\w+)'/,
    "$1 has not been given a value yet. Check its spelling, or put it in quotes if it is text.",
  ],
  [
    /^UnboundLocalError: .*variable '(\w+)'/,
    "This function sets $1, so it has a $1 of its own, which has no value yet.",
  ],
  [
    /^TypeError: (can only concatenate str|(unsupported operand|'[<>=]+' not supported).*'str'|can't multiply sequence|'str' object cannot be interpreted|not all arguments converted)/,
    "Text and a number are mixed here. input() gives text: int() makes a number of it, and str() makes text of a number.",
  ],
  [
    /^(Type|Attribute)Error: .*'NoneType'/,
    "A value here is None, which is what a function gives when it has no return.",
  ],
  [/^TypeError: ([\w.]+)\(\) missing \d+ required/, "$1 needs more values in its brackets than it was given."],
  [/^TypeError: ([\w.]+)\(\) takes .* (was|were) given/, "$1 was given more values than it takes."],
  [/^TypeError: '(\w+)' object is not callable/, "Round brackets call a function, and this is a value of type $1."],
  [
    /^TypeError: '(\w+)' object is not subscriptable/,
    "Square brackets pick an item out, and a value of type $1 has none.",
  ],
  [/^TypeError: 'int' object is not iterable/, "A loop cannot go through a number. To count up to it, use range()."],
  [
    /^TypeError: .*('float' object cannot be interpreted|indices must be integers.*float)/,
    "A whole number is needed here. / gives a fraction, and // a whole number.",
  ],
  [
    /^TypeError: '(str|tuple)' object does not support item assignment/,
    "A $1 cannot be changed. Make a new one instead.",
  ],
  [/^ValueError: invalid literal for int\(\) with base 10: (.{1,40})/, "int() needs a whole number, and got $1."],
  [/^ValueError: could not convert string to float: (.{1,40})/, "float() needs a number, and got $1."],
  [
    /^IndexError: .*out of range/,
    "There is no item at that position. The first is at 0, and the last at one less than the length.",
  ],
  [/^KeyError: (.{1,40})/, "There is no key $1 here."],
  [/^ZeroDivisionError/, "This line divides by zero."],
  [/^AttributeError: .* attribute '(\w+)'\. Did you mean: '([\w.]+)'/, "There is no $1 here. Did you mean $2?"],
  [/^AttributeError: '(\w+)' object has no attribute '(\w+)'/, "A value of type $1 has no $2."],
  [
    /^ImportError: ([\w.]+) is not available in this sandbox\. Could not load/,
    "The package $1 could not be fetched, so this code cannot run. Check your connection, and run it again.",
  ],
  [/^ModuleNotFoundError: No module named '([\w.]+)'/, "This page has no module called $1."],
  [/^FileNotFoundError: .*: (.{1,60})/, "There is no file called $1."],
  [/^RecursionError/, "The function keeps calling itself. It needs a case in which it stops."],
  [/^turtle\.Terminator/, "The drawing was closed while the program was still using it."],
  [/^EOFError/, "The program asked for more input than there was."],
  [/^AssertionError/, "What this line asserts is not true."],
  [
    /TurtleGraphicsError: bad color sequence/,
    "Red, green and blue go from 0 to 1, unless you call colormode(255) first.",
  ],
  [/TurtleGraphicsError: bad color string: (.{1,40})/, "There is no colour called $1."],
];

const JAVASCRIPT: Hints = [
  [
    /^ReferenceError: '?([\w$]+)'? is not defined/,
    "Nothing is called $1. Check its spelling, or put it in quotes if it is text.",
  ],
  [
    /^ReferenceError: .*(before initialization|is not initialized)/,
    "A name is used here before the line that declares it has run.",
  ],
  [
    /^TypeError: .*(constant variable|is read-only)/,
    "A const cannot be given a new value. Declare it with let instead.",
  ],
  [/^TypeError: .*not a function/, "Round brackets call a function, and this is not one. Check its spelling."],
  [
    /^TypeError: [Cc]annot (?:read|set) propert.* of (undefined|null)/,
    "The value before the dot or the bracket is $1, so it has no properties.",
  ],
  [/^TypeError: .*not iterable/, "for…of needs something with items, such as an array or a string."],
  [
    /^SyntaxError: .*(already been declared|redefinition)/,
    "This name has been declared already. Leave out let or const the second time.",
  ],
  [/^SyntaxError: /, "This line cannot be read. Look for a missing bracket or quotation mark, here or just above."],
  [/^(Range|Internal)Error: .*stack/, "The function keeps calling itself. It needs a case in which it stops."],
  [/^AssertionError/, "What this line asserts is not true."],
];

const BASH: Hints = [
  [/: \[\S+: command not found|\[: missing .\]/, "[ and ] need a space on each side."],
  [/: (\S+): command not found/, "There is no command called $1. To set a variable, leave no spaces around the =."],
  [/unexpected EOF while looking for matching .(.)/, "A $1 is opened and never closed."],
  [/syntax error: unexpected end of file/, "Something is never closed: if needs fi, do needs done, and { needs }."],
  [/syntax error near unexpected token/, "bash cannot read this line. Look for a missing then, do or semicolon."],
  [/(unary operator|integer( expression)?) expected/, "A variable in this test is empty or is no number."],
];

const HINTS: Partial<Record<Language, Hints>> = {
  python: PYTHON,
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  bash: BASH,
};
const SEARCHED_CHARACTERS = 20_000;
const MAX_LINE_CHARACTERS = 400;

/** One plain sentence, if the error is among those that beginners meet most. */
export function hintFor(stderr: string, language: Language): string | undefined {
  const lines = stderr.slice(-SEARCHED_CHARACTERS).split("\n");
  // Python names the error that ended the program last, and Node first.
  const errors = lines.filter((line) =>
    language === "bash" ? /: line \d+: /.test(line) : /^[\w.]*(Error|Terminator)\b/.test(line),
  );
  const message = errors.at(language === "python" ? -1 : 0)?.slice(0, MAX_LINE_CHARACTERS) ?? "";
  for (const [pattern, sentence] of HINTS[language] ?? []) {
    const groups = pattern.exec(message);
    if (groups) return sentence.replace(/\$(\d)/g, (_, index) => groups[index] ?? "");
  }
  return undefined;
}
