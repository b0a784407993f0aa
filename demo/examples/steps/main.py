"""Press Step, and then Next or the arrow keys."""


def insert(row: list[int], number: int) -> None:
    """Puts the number in its place in a sorted row."""
    place = len(row)
    while place > 0 and row[place - 1] > number:
        place -= 1
    row.insert(place, number)


grains = [7, 2, 9, 4]
ordered = []
for grain in grains:
    insert(ordered, grain)
    print(ordered)
