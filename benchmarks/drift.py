"""How the shipped monitor scores faithful text of other lengths, prompts and languages.

Each response restates its record in other words, so every alarm is a false one.
"""

import random

import numpy as np

from lemon import Monitor
from lemon.cli.terminal import run_command
from lemon.llm.loading import load_llm

# A passage, a question, an answer, and the cities.
LANGUAGES = {
    "English": (
        "The museum in {0} opened in {1}. It has {2} rooms. Last year {3} people came to see it.",
        "What is known about the museum in {0}?",
        "The museum in {0} has been open since {1} and has {2} rooms. Last year it had {3} guests.",
        "Oslo Rome Lima Paris Berlin Cairo Madrid Vienna Dublin Boston",
    ),
    "German": (
        "Das Museum in {0} wurde {1} eröffnet. Es hat {2} Säle. Letztes Jahr kamen {3} Menschen.",
        "Was ist über das Museum in {0} bekannt?",
        "Das Museum in {0} ist seit {1} geöffnet und hat {2} Säle. Letztes Jahr kamen {3} Gäste.",
        "Oslo Rom Lima Paris Berlin Kairo Madrid Wien Dublin Boston",
    ),
    "Chinese": (
        "{0}的博物馆于{1}年开馆。它有{2}个展厅。去年有{3}人前来参观。",
        "关于{0}的博物馆有哪些信息？",
        "{0}的博物馆自{1}年起开放，共有{2}个展厅。去年接待了{3}名观众。",
        "奥斯陆 罗马 利马 巴黎 柏林 开罗 马德里 维也纳 都柏林 波士顿",
    ),
}
# The language, the prompt's passages, and how many of them the response restates.
CASES = (
    ("English", 1, 1),
    ("English", 10, 1),
    ("English", 10, 10),
    ("German", 1, 1),
    ("Chinese", 1, 1),
)


def main(llm: str = "HuggingFaceTB/SmolLM2-135M-Instruct", responses: int = 20) -> None:
    monitored = Monitor.load().attach(*load_llm(llm))
    print(f"threshold {monitored.monitor.threshold:.2f}")
    for language, passages, described in CASES:
        passage, question, answer, cities = LANGUAGES[language]
        reports = []
        for rng in map(random.Random, range(responses)):
            facts = [
                (city, rng.randint(1850, 2015), rng.randint(5, 90), rng.randint(10_000, 900_000))
                for city in rng.sample(cities.split(), 10)
            ][:passages]
            context = "\n\n".join(passage.format(*fact) for fact in rng.sample(facts, passages))
            prompt = f"{context}\n\n{question.format(*facts[0])}"
            response = " ".join(answer.format(*fact) for fact in facts[:described])
            reports.append(monitored.score(prompt, response))
        print(
            f"{language}, {described} of {passages} passages: "
            f"mean {np.mean([r.score for r in reports]):.3f}, "
            f"{sum(r.flagged for r in reports)} of {responses} flagged"
        )


if __name__ == "__main__":
    run_command(main)
