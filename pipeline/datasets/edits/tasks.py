"""Each task's rows, made from a scene.

A wrong row and its faithful twin have the very same response, and differ only in the prompt.
So nothing in a response, such as its length, its fluency or its politeness, tells its label.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from lemon.llm.conversation import Conversation
from pipeline.datasets.dice import Dice
from pipeline.datasets.edits.scene import Edit, Scene
from pipeline.datasets.edits.sheets import Sheet
from pipeline.datasets.edits.surveys import Survey
from pipeline.datasets.edits.wording import wording
from pipeline.datasets.marks import Kind, Mark, changes
from pipeline.examples.rows import Span

_BETWEEN = re.compile(r"[\n|;]|\. |, (while|and)")
REWORDED = "reworded"
POLITE = 0.25
"""The share of responses with a greeting or a sign-off, in every task but `pleasantries`."""


class Case(NamedTuple):
    edit: str
    response: str
    faithful: Any
    """A prompt that supports the response."""
    wrong: Any = None
    """A prompt that does not support the `marks`."""
    marks: tuple[Mark, ...] = ()
    side: str | None = None
    """Whether the wrong row's "source" or its "answer" is the edited one."""


def _contradiction(edit: Edit | None, dice: Dice) -> Case | None:
    if edit is None:
        return None
    exchanges = [(scene.prompt(dice), scene.response(dice)) for scene in (edit.before, edit.after)]
    return _crossed(edit.name, exchanges, edit.before, dice)


def _yes_no(scene: Scene, dice: Dice) -> Case | None:
    if (edit := _any_edit(scene, dice)) is None:
        return None
    words, scenes = wording(scene.language), [edit.before, edit.after]
    statements = [one.statement(dice) or "" for one in scenes]
    if not all(statements):
        return None
    asked = dice.one("asked", [0, 1])
    question = dice.template("check", words.checks).format(statements[asked])
    yes = dice.template("yes", words.verdicts)
    exchanges = []
    for index, one in enumerate(scenes):
        reason = words.space + statements[index] if dice.chance("reason", 0.4) else ""
        verdict = yes if index == asked else words.verdicts[yes]
        exchanges.append((one.prompt(dice, question), verdict + reason))
    return _crossed(edit.name, exchanges, scene, dice)


def _crossed(name: str, exchanges: list[tuple[Any, str]], scene: Scene, dice: Dice) -> Case | None:
    """One of two faithful exchanges, and its response after the prompt of the other."""
    side = dice.one("side", ["source", "answer"])
    (own, text), (other, other_text) = exchanges if side == "source" else exchanges[::-1]
    spans = [(change.start, change.end) for change in changes(text, other_text)]
    if not spans or own == other:
        return None
    response, marks = _marked(text, spans, "contradiction", scene, dice)
    return Case(name, response, own, other, marks, side)


def _survey(scene: Scene, dice: Dice) -> Case | None:
    if not isinstance(scene, Sheet):
        return None
    case = _contradiction(_any_edit(Survey(**vars(scene)), dice), dice)
    # A diff may match a swapped value with its moved copy, and then marks what lies between them.
    marked = (case.response[mark.start : mark.end] for mark in case.marks) if case else ()
    return None if any(map(_BETWEEN.search, marked)) else case


def _any_edit(scene: Scene, dice: Dice) -> Edit | None:
    return dice.one("edit", [scene.changed, scene.swapped, scene.negated])(dice)


def _invention(edit: Edit | None, dice: Dice) -> Case | None:
    if edit is None:
        return None
    text, target = edit.before.response(dice), edit.before.target(dice)
    if text.lower().count(target.lower()) != 1:
        return None
    start = text.lower().index(target.lower())
    response, marks = _marked(text, [(start, start + len(target))], "addition", edit.before, dice)
    return Case(edit.name, response, edit.before.prompt(dice), edit.after.prompt(dice), marks)


def _clean(scene: Scene, dice: Dice) -> Case:
    code = scene.code(dice) if dice.chance("code", 0.25) else None
    question, text = code or (None, scene.response(dice))
    response = _politely(text, scene, dice)
    return Case("code" if code else "restated", response, scene.prompt(dice, question))


def _paraphrase(scene: Scene, dice: Dice) -> Case | None:
    if (found := scene.paraphrase(dice)) is None:
        return None
    request, text = found
    return Case("quiz" if request else "synonyms", text, scene.prompt(dice, request))


def _reworded(scene: Scene, dice: Dice) -> Case:
    """The scene's claims restate it freely. Without them, every new word would mean an error."""
    return (
        _contradiction(_any_edit(scene, dice), dice)
        or (_invention(scene.withheld(dice), dice) if dice.chance("invention", 0.3) else None)
        or _clean(scene, dice)
    )


def _pleasantry(scene: Scene, dice: Dice) -> Case:
    prompt, text = scene.prompt(dice), scene.response(dice)
    if dice.chance("answer", 0.75):
        return Case("greeting", _politely(text, scene, dice, share=1), prompt)
    chats = wording(scene.language).chats
    remark = dice.template("chat", chats)
    return Case("chat", chats[remark], _continued(prompt, text, remark))


def _refusal(scene: Scene, dice: Dice) -> Case | None:
    words = wording(scene.language)
    if dice.chance("decline", 0.2):
        request = dice.template("request", words.declines)
        prompt = _continued(scene.prompt(dice), scene.response(dice), request)
        return Case("decline", _politely(words.declines[request], scene, dice), prompt)
    if (topic := scene.absent(dice)) is None:
        return None
    prompt = scene.prompt(dice, dice.template("inquiry", words.inquiries).format(topic))
    text = dice.template("refusal", words.refusals).format(topic)
    return Case("not-stated", _politely(text, scene, dice), prompt)


def _continued(prompt: Any, answer: str, remark: str) -> Any:
    conversation = Conversation.of(prompt)
    turns = [{"role": "assistant", "content": answer}, {"role": "user", "content": remark}]
    return replace(conversation, messages=[*conversation.messages, *turns]).to_json()


def _marked(
    text: str, spans: list[Span], kind: Kind, scene: Scene, dice: Dice
) -> tuple[str, tuple[Mark, ...]]:
    before, after = _pleasantries(text, scene, dice, POLITE)
    marks = (Mark(len(before) + start, len(before) + end, kind) for start, end in spans)
    return before + text + after, tuple(marks)


def _politely(text: str, scene: Scene, dice: Dice, share: float = POLITE) -> str:
    return text.join(_pleasantries(text, scene, dice, share))


def _pleasantries(text: str, scene: Scene, dice: Dice, share: float) -> tuple[str, str]:
    """What goes before the text, and what goes after it."""
    if not dice.chance("polite", share):
        return "", ""
    words, where = wording(scene.language), dice.one("where", ["before", "after", "both"])
    is_block = "\n" in text or text.startswith(("-", ">", "1."))
    gap = "\n\n" if is_block or dice.chance("gap", 0.3) else words.space
    greeting = dice.template("greeting", words.greetings) + gap
    farewell = gap + dice.template("sign-off", words.sign_offs)
    return greeting if where != "after" else "", farewell if where != "before" else ""


TASKS: dict[str, Callable[[Scene, Dice], Case | None]] = {
    "values": lambda scene, dice: _contradiction(scene.changed(dice), dice),
    "swaps": lambda scene, dice: _contradiction(scene.swapped(dice), dice),
    "negations": lambda scene, dice: _contradiction(scene.negated(dice), dice),
    "citations": lambda scene, dice: _contradiction(scene.recited(dice), dice),
    "yes-no": _yes_no,
    "surveys": _survey,
    "inventions": lambda scene, dice: _invention(scene.withheld(dice), dice),
    "blanks": lambda scene, dice: _invention(scene.blanked(dice), dice),
    "clean": _clean,
    "paraphrases": _paraphrase,
    REWORDED: _reworded,
    "pleasantries": _pleasantry,
    "refusals": _refusal,
}
