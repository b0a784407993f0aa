"""Type in the console. Waiting for you costs no time."""
import random

secret = random.randint(1, 100)
name = input("What is your name? ")
print(f"Hello, {name}. I have a number from 1 to 100.")

for tries in range(1, 8):
    answer = input(f"Guess {tries} of 7: ")
    if not answer.strip().isdecimal():
        print("That is not a whole number.")
    elif int(answer) == secret:
        print("That's it!")
        break
    else:
        print("Higher." if int(answer) < secret else "Lower.")
else:
    print(f"It was {secret}.")
