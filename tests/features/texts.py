"""The model-written prompts whose features the tests look at."""

import random

from tests.support.studies import adding_problem

STUB = '''def clamp(values: list[int], limit: int) -> list[int]:
    """Replace each of the `values` above 100 by `limit`, and keep 2 copies of max_item.
    >>> clamp([1, 500], 7)
    [1, 7]
    >>> clamp([], 7)
    []
    """
'''

NAMED = {
    "blank": " \n\t ",
    "one word": "Sort",
    "punctuation": "?! ... ---",
    "code only": "```python\nfor x in range(3):\n    print(x)\n```\n",
    "chinese": "给定一个整数列表 返回其中最大的数",
    "russian": "Напишите функцию, которая возвращает сумму двух чисел.",
    "german": "Schreibe eine Funktion, die zwei Zahlen addiert.",
    "endless word": "ab" * 15_000,
    "control characters": "Return \x00 the \x1b[0m sum 🙂 of it.",
    "bare": "Print the sum of two numbers.",
    "with samples": "Print the sum of two numbers.\n\n-----Examples-----\nInput\n1 2\n\nOutput\n3\n"
    "\n```python\nprint('the words in here are code')\n```\n",
    "grid": "The dog chased the cat. The cat slept in the garden. The dog barked.",
    "tree": "The old dog chased a cat.",
    "phrases": "The dog that barked was quickly chased into the garden because it was noisy.",
    "topics": "Sort the list. Sort the array. Sort the strings.",
    "cues": "Please write `find_max` for a list of n integers, e.g. 3 or 4.5. You must return "
    "'missing' if the list is empty. Do not modify it. Assume that n <= 100. Is that clear?",
    "stub": STUB,
    "stub with instruction": f"Complete this Python function.\n\n{STUB}",
    "drifted": "Write clamp. Replace each of the values above 1,000 by a bound; keep two copies.",
}

SENTENCES = [
    "Write a function that returns the largest element of a list.",
    "The table was carefully arranged, because the guests were hungry and tired.",
    "Alice Johnson gave the keys to Robert Smith.",
    "Many Canadians and some Italians prefer tea.",
    "They drove across the Golden Gate Bridge.",
    "She works for Microsoft, but he does not.",
    "The train runs from Paris to Berlin.",
    "Whales cross the Pacific Ocean.",
    "The crew flew aboard the space shuttle Discovery.",
    "His grandfather fought in World War II.",
    'She wrote a book titled "The Art of Computer Programming".',
    "That is forbidden by the First Amendment.",
    "He speaks English fluently.",
    "The contest opened on March 3, 2019.",
    "The server restarts at 11 p.m. without warning.",
    "Prices rose by 15 percent, and wages by 4%.",
    "Each ticket costs $20.",
    "The rope is 30 meters long.",
    "The second player moves after the first player.",
    "Oh, there are 7 boxes and 12 balls!",
    "Please return x + y / 2 when x <= y.",
    "You may assume that max_size is never negative.",
    "The result must contain at most k strings, such as names.",
    "If the graph is empty, then print nothing.",
    "Can an efficient algorithm sort it?",
    "An extraordinarily complicated implementation is usually unnecessary.",
    "Keep 2 copies of the values above 100, and replace the others by limit.",
    "Yes, it might work.",
    "The list holds a graph. Copy the list into the graph. Draw the graph. Print the graph.",
    "The list is long. Look at the list. Reverse the list.",
    "Walk through the maze. The maze has to be Alice's, not ours.",
    "Should we try to rename limit at Google?",
    "For example, return a whole number.",
    "Read the queue. The queue is short. The queue holds jobs. Copy the queue.",
    "Only the complexity of max_item matters.",
    "Thanks, clamp is good.",
]

PLAIN = [" ".join(SENTENCES[start : start + 5]) for start in range(0, len(SENTENCES), 5)]

_EXTRAS = [
    "def clamp(values: list[int], limit: int) -> list[int]:",
    "def other(values):",
    ">>> clamp([1, 500], 7)\n[1, 7]",
    "assert clamp([], 7) == []",
]


def _mixtures(count):
    """Random prompts in which every feature varies, and no two vary together by chance."""
    generator = random.Random(0)
    for _ in range(count):
        sentences = generator.choices(SENTENCES, k=generator.randint(2, 9))
        prose = "".join(each + generator.choice([" ", " ", "\n\n"]) for each in sentences)
        yield "\n\n".join([prose, *generator.sample(_EXTRAS, generator.randint(0, 2))])


MIXTURES = list(_mixtures(120))


def clamp_problem():
    return adding_problem(0) | {
        "task_id": "clamp",
        "prompt": STUB,
        "entry_point": "clamp",
        "canonical_solution": "    return values\n",
        "test": "def check(candidate):\n    assert candidate([], 7) == []\n",
    }
