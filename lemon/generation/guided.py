"""Guided generation: sample several short continuations, and keep the one that scores best."""

from lemon.errors import LemonError, UnsupportedError
from lemon.generation.decoding import Decoding
from lemon.generation.transcript import Transcript
from lemon.llm.running import Past
from lemon.verification import require


def guide(decoding: Decoding, transcript: Transcript, lookahead: int) -> None:
    """Write one response. Each batch row of `decoding` is a candidate for the same prompt."""
    options, model, candidates = decoding.options, decoding.model, len(decoding.ids)
    if not (budget := options["max_new_tokens"]):
        raise LemonError("Guided generation needs `max_new_tokens`.")
    if options.given.get("do_sample") is False:
        raise UnsupportedError("Guided generation samples, so it cannot take `do_sample=False`.")
    for name in ("streamer", "cache_implementation", "forced_eos_token_id"):
        if options[name] not in (None, "hybrid", "dynamic"):
            raise UnsupportedError(f"Guided generation cannot take `{name}`.")
    require(model, "candidates")

    past, rows = Past(model), decoding.ids.new_zeros(candidates)
    if decoding.prompt_length > 1:
        with decoding.graph.watching(decoding.prompt_length - 1):
            past.run(decoding.ids[:1, :-1], keep=1, every_query=decoding.guard is not None)
        past.select(rows)
    overrides = past.argument() | {
        "do_sample": True,
        "use_cache": True,
        "cache_implementation": None,
    }
    minimum = options["min_new_tokens"] or 0

    while not transcript.stop_reason and (left := budget - len(transcript.ids)):
        drafts = [Transcript(transcript.decode) for _ in range(candidates)]
        step = min(lookahead, left)
        owed = min(step, max(0, minimum - len(transcript.ids)))
        cached = decoding.ids.shape[1] - 1
        decoding.run(drafts, cached, max_new_tokens=step, min_new_tokens=owed or None, **overrides)
        best = 0 if transcript.answer and transcript.answer.is_reasoning else _best(drafts)
        for token_id in drafts[best].ids:
            transcript.add(token_id)
        transcript.settle(drafts[best].nodes)
        transcript.stop(drafts[best].stop_reason)
        rows.fill_(best)
        decoding.ids = decoding.ids[rows]
        decoding.cache.select(rows)
        past.select(rows)


def _best(drafts: list[Transcript]) -> int:
    """The draft with the lowest worst score, among those that say no less than the first.

    The first is a plain sample. Without that condition, ending the response would always win.
    """
    rivals = [i for i, draft in enumerate(drafts) if len(draft.ids) >= len(drafts[0].ids)]
    return min(rivals, key=lambda i: max((token.score for token in drafts[i].tokens), default=0.0))
