"""CPython with its standard library, here in your browser."""
import sqlite3
import sys
from collections import Counter

text = """
the sand runs down and the glass turns over
the glass turns over and the sand runs on
"""

db = sqlite3.connect(":memory:")
db.execute("create table words (word text, uses int)")
db.executemany(
    "insert into words values (?, ?)",
    Counter(text.split()).items(),
)

print("Python", sys.version.split()[0], "\n")
query = "select * from words order by uses desc, word"
for word, uses in db.execute(query):
    print(f"{word:>6} {'#' * uses * 3} {uses}")
