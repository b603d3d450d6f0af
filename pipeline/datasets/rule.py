"""The rule that labels `records`: check each stated value against the passage.

A value belongs to the last name before it, or else to the record that was asked for. A sentence
that denies something or names two records at once cannot be read that way, and is not checked.
Only values are labelled, so finding a value earns a method nothing.
"""

import re
from collections.abc import Iterator

from pipeline.datasets.records import Attribute, Domain
from pipeline.examples import Example, Span, Verdict

_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=\d)\.(?=\d))+[.!?]?")
_DENIAL = re.compile(r"\b(?:not|no|never|neither|nor|than)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = r"\b\d+(?:[.,]\d+)*"


class Rule:
    def __init__(self, domains: dict[str, Domain]) -> None:
        self.domains = domains

    def label(self, example: Example, response: str) -> Verdict:
        domain, facts = self.domains[example.truth["domain"]], example.truth["facts"]
        name = _any_of(domain.names)
        mentions = list(re.finditer(name, response))
        wrong, checked = [], []
        for sentence in _SENTENCE.finditer(response):
            if _DENIAL.search(sentence[0]) or re.search(
                rf"{name}(?:,| and| or) {name}", sentence[0]
            ):
                continue
            here = [m for m in mentions if sentence.start() <= m.start() < sentence.end()]
            for key, (start, end) in _values(domain, response, sentence.span()):
                # "The 40-year-old Anna": a name later in the sentence beats one in an earlier one.
                before = [m for m in here if m.start() < start] or here[:1]
                before = before or [m for m in mentions if m.start() < start]
                subject = before[-1][0] if before else example.truth["subject"]
                stated, true = (
                    response[start:end].casefold(),
                    facts.get(subject, {}).get(key, "").casefold(),
                )
                if stated != true and end == len(response) and true.startswith(stated):
                    continue  # Cut off by the token limit.
                checked.append((start, end))
                if stated != true:
                    wrong.append((start, end))
        return Verdict(sorted(wrong), sorted(checked))


def _values(domain: Domain, text: str, sentence: Span) -> Iterator[tuple[str, Span]]:
    """Listed values first, then those that only a cue finds."""
    taken: list[Span] = []
    patterns = [(key, _listed(attribute)) for key, attribute in domain.attributes.items()]
    patterns += [(key, a.cue) for key, a in domain.attributes.items() if a.cue]
    for key, pattern in patterns:
        for match in re.compile(pattern).finditer(text, *sentence):
            start, end = match.start(1), match.start(1) + len(match[1].rstrip())
            if not any(start < other_end and other_start < end for other_start, other_end in taken):
                taken.append((start, end))
                yield key, (start, end)


def _listed(attribute: Attribute) -> str:
    return f"({_NUMBER})" if attribute.range else f"(?i)({_any_of(attribute.values)})"


def _any_of(words: list[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, words))})\b"
