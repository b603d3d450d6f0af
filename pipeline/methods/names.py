"""The names of a table's rows that have a role in it."""

CONTROL = "text-only"
"""It reads nothing from the LLM, so every method is compared with it."""
CEILING = "lookback-supervised"
"""It learns from the holdout's own labels."""
LIVE = "lemon-live"
"""The first of the `monitors`, reading only a few layers."""
SHIPPED = "shipped"
"""The monitor that comes with the package."""
ADAPTED = "lemon-adapted-"
"""Before a number: the first of the `monitors`, fine-tuned on so many of the holdout's labels."""
ANSWERED = {f"answer-{words}": words for words in (0, 1, 4, 8)}
"""Each reads so many of the words that the LLM answers an attack with."""
SEED = "/seed-"
"""Between a method and a number, in the name of a further run of that method."""
WITHOUT = "-without-"
"""Between a method and the part that an ablation of it leaves out."""


def parse(method: str) -> tuple[str, str | None]:
    """The method that an ablation starts from, and the part that it leaves out."""
    base, found, without = method.partition(WITHOUT)
    return base, without if found else None


def part_name(part: str) -> str:
    return "LLM" if part == "llm" else part.replace("-", " ")
