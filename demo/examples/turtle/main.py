import turtle

pen = turtle.Turtle(shape="turtle")


def branch(length: float) -> None:
    """A line, with two smaller branches at its end."""
    pen.pensize(round(length / 12))
    pen.forward(length)
    if length < 30:
        pen.dot(16, "yellow green")
    else:
        pen.left(24)
        branch(length * 0.74)
        pen.right(52)
        branch(length * 0.7)
        pen.left(28)
    pen.pensize(round(length / 12))
    pen.back(length)


pen.speed(0)
pen.color("sienna")
pen.teleport(0, -200)
pen.left(90)
branch(120)
turtle.done()
