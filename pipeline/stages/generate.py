"""Choose an LLM's examples, and have it answer those that come with no response."""

from itertools import batched, groupby

from pipeline.config import layout
from pipeline.config.progress import progress
from pipeline.config.settings import Settings
from pipeline.examples.rows import Example, Response, read_examples, write_rows
from pipeline.examples.sampling import Sample, choose
from pipeline.inference.workers import Workers
from pipeline.storage.answer_cache import add_answers, read_answers
from pipeline.storage.digests import text_digest
from pipeline.storage.resume import cache_folder


def run(settings: Settings, dataset: str, llm: str) -> None:
    sample = settings.data[dataset].sample
    examples = choose(read_examples(layout.examples(dataset)), sample, llm, settings.seed)
    responses = {e.id: Response(e.id, e.source, e.prompt, e.response or "") for e in examples}
    if unanswered := [example for example in examples if example.response is None]:
        responses |= {r.id: r for r in _answer(settings, llm, unanswered, sample)}
    write_rows(responses.values(), layout.responses(dataset, llm))


def _answer(
    settings: Settings, llm: str, examples: list[Example], sample: Sample
) -> list[Response]:
    # These import torch, which a dataset that brings its own responses does without.
    from pipeline.inference import answering, decoding

    workers = Workers(settings.llm(llm), settings.compute)
    folder = cache_folder("answers", llm, workers.spec.stamp(), code=decoding.CODE)
    requests = workers.call(answering.requests_for, examples, sample, settings.seed)
    keys, answers = [text_digest([request]) for request in requests], read_answers(folder)
    missing = {k: r for k, r in zip(keys, requests, strict=True) if r and k not in answers}
    print(f"{llm}: {len(missing)} of {len(examples)} answers are left to generate.", flush=True)

    # By length, for less padding.
    order = sorted(missing, key=lambda k: (missing[k].max_new_tokens, len(missing[k].prompt)))
    jobs = {}
    for _, group in groupby(order, lambda key: missing[key].max_new_tokens):
        for batch in batched(group, sample.batch_size, strict=False):
            jobs[batch] = ([missing[key] for key in batch],)
    for batch, written in progress(workers.map(decoding.decode, jobs), "Generating", len(jobs)):
        add_answers(folder, new := dict(zip(batch, written, strict=True)))
        answers |= new
    return workers.call(answering.responses_of, examples, list(map(answers.get, keys)), sample)
