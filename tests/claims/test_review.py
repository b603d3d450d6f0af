import json
import math
from dataclasses import replace

import pytest
import torch

from lemon import Monitor, UnsupportedError
from lemon.attention.features import BUILT
from lemon.claims.baseline import Replayed
from lemon.claims.evidence import Evidence, Pointers
from lemon.claims.passages import Passages
from lemon.llm.encoder import Encoder
from lemon.scorer import Baseline, Scorer
from lemon.signature.probes import probes
from tests import tiny
from tests.nn.symmetry import random_graph, random_signature, relabeling

SENTENCES = ["Anna lives in Oslo.", "Ben is 14 years old!", "她很好。", "- Bye 🙂"]
ANSWER = "{} {}\n\n{}{}".format(*SENTENCES)


@pytest.fixture(scope="module")
def monitored():
    return tiny.monitor("lemon-claims").attach(tiny.llm(), tiny.tokenizer(tiny.CHATML))


def dictated(monitored, prompt, text, **options):
    """What `generate` reports when the LLM is made to write `text`."""
    ids, widths = monitored.encoder.response(text).ids, []

    def dictate(so_far, scores):
        widths.append(so_far.shape[1])
        scores[:, ids[widths[-1] - widths[0]]] = 1e4
        return scores

    return monitored.generate(
        prompt, max_new_tokens=len(ids), logits_processor=[dictate], **options
    )


def assert_same_claims(report, expected):
    assert report.score == pytest.approx(expected.score, abs=1e-4)
    for ours, theirs in zip(report.claims, expected.claims, strict=True):
        assert ours.score == pytest.approx(theirs.score, abs=1e-4)
        assert (ours.text, ours.kind, ours.evidence) == (theirs.text, theirs.kind, theirs.evidence)
        assert [span.text for span in ours.spans] == [span.text for span in theirs.spans]


def test_each_sentence_is_a_claim_with_words_in_doubt_and_evidence(monitored):
    report = monitored.score(tiny.TEXT, ANSWER)
    assert [ANSWER[claim.start : claim.end] for claim in report.claims] == SENTENCES
    for claim in report.claims:
        assert claim.kind in ("contradiction", "addition")
        assert claim.evidence in tiny.TEXT.removesuffix("Where does Anna live?")
        assert claim.spans
        assert all(
            claim.start <= s.start and s.text == ANSWER[s.start : s.end] for s in claim.spans
        )
    assert json.loads(json.dumps(report.to_json()))["claims"][1]["text"] == SENTENCES[1]


def test_the_odds_of_a_response_are_the_mean_of_its_claims(monitored):
    report = monitored.score(tiny.TEXT, ANSWER)
    odds = [claim.score / (1 - claim.score) for claim in report.claims]
    assert max(odds) > 1.01 * min(odds)
    assert report.score / (1 - report.score) == pytest.approx(sum(odds) / len(odds))


@pytest.mark.parametrize("text", ["", " \n", "---", "🙂", "<think>Hm. Oslo"])
def test_a_response_with_no_word_to_check_has_no_claim(monitored, text):
    report = monitored.score(tiny.TEXT, text)
    assert (report.claims, report.score, report.flagged) == ([], 0, False)


def test_a_verdict_has_seen_all_of_its_sentence_and_nothing_after_it(monitored):
    one, later, other = monitored.score(
        [tiny.TEXT] * 3,
        ["Ben is 14 years old. Yes.", "Ben is 14 years old. No.", "Ben is 14 cats."],
    )
    assert one.claims[0].score == pytest.approx(later.claims[0].score, abs=1e-5)
    assert one.claims[0].score != pytest.approx(other.claims[0].score, abs=1e-5)
    assert one.tokens[1].score == pytest.approx(other.tokens[1].score, abs=1e-5)


@pytest.mark.parametrize("reasoning", ["", "<think>Who? Anna.</think>\n\n"])
def test_generated_streamed_and_replayed_claims_are_the_same(monitored, reasoning):
    text, events = reasoning + ANSWER, []
    expected = monitored.score(tiny.TEXT, text)
    assert [claim.text for claim in expected.claims] == SENTENCES
    assert_same_claims(dictated(monitored, tiny.TEXT, text), expected)
    streamed = dictated(monitored, tiny.TEXT, text, on_claim=events.append, on_token=events.append)
    assert_same_claims(streamed, expected)
    places = [events.index(claim) for claim in streamed.claims]
    assert places[-1] == len(events) - 1
    for place, following in zip(places, streamed.claims[1:], strict=False):
        assert events[place + 1].start <= following.start < events[place + 1].end


def test_a_padded_batch_has_the_claims_of_single_prompts(monitored):
    prompts = ["Ben is 41. Anna is not.", tiny.TEXT]
    for prompt, report in zip(prompts, dictated(monitored, prompts, ANSWER), strict=True):
        assert_same_claims(report, monitored.score(prompt, ANSWER))
    with pytest.raises(UnsupportedError, match="one prompt"):
        monitored.generate(prompts, on_claim=print)


def test_guided_generation_has_the_claims_of_its_own_tokens(monitored):
    report = dictated(monitored, tiny.TEXT, ANSWER, candidates=2, lookahead=3)
    assert_same_claims(report, monitored.score(tiny.TEXT, ANSWER))


def test_a_response_that_is_stopped_scores_at_least_as_its_last_token(monitored):
    highest = max(token.score for token in monitored.score(tiny.TEXT, ANSWER).tokens)
    report = dictated(monitored, tiny.TEXT, ANSWER, stop_at=0.999 * highest)
    assert (report.stop_reason, report.score > 0.999 * highest) == ("stop_at", True)


def test_a_monitor_of_tokens_gives_each_claim_its_highest(tokenizer):
    report = tiny.monitor("lemon-signature").attach(tiny.llm(), tokenizer).score(tiny.TEXT, ANSWER)
    first = report.claims[0]
    assert first.score == max(token.score for token in report.tokens if token.end <= first.end)
    assert (first.kind, first.evidence) == (None, None)
    assert report.score == max(token.score for token in report.tokens)


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_the_faithful_probes_have_a_mean_logit_of_zero_on_any_llm(architecture, tokenizer):
    model = tiny.llm(architecture)
    monitored = tiny.monitor("lemon-claims").attach(model, tokenizer)
    encoder, scores = Encoder(tokenizer), []
    for probe in probes(model, encoder, "faithful"):
        prompts = [encoder.decode(probe.prompt)] * len(probe.texts)
        scores += [report.score for report in monitored.score(prompts, probe.texts)]
    assert sum(math.log(x / (1 - x)) for x in scores) / len(scores) == pytest.approx(0, abs=1e-3)
    assert abs(monitored.scorer.baseline.claims) > 0.02


def test_a_baseline_is_cached_for_its_own_weights_alone(monitored, tmp_path):
    model, tokenizer, passes = monitored.model, monitored.encoder.tokenizer, []
    monitored.monitor.with_threshold([0.1] * 20, 0.1).save(tmp_path)
    changed = tiny.monitor("lemon-claims")
    changed.network.trust.data += 1
    with model.register_forward_hook(lambda *_: passes.append(1)):
        assert (
            Monitor.load(tmp_path).attach(model, tokenizer).scorer.baseline
            == monitored.scorer.baseline
        )
        cached = len(passes)
        assert changed.attach(model, tokenizer).scorer.baseline != monitored.scorer.baseline
    assert len(passes) > 2 * cached + 10


def test_claims_are_invariant_to_relabeling_heads():
    monitor = replace(tiny.monitor("lemon-claims"), max_layers=4)
    graph = random_graph(layers=12).map(lambda tensor: tensor[:1])
    signature, passages = random_signature(graph)[:1, None], Passages(["An", "is", "4"], [0, 9, 20])

    def claims(move):
        scorer = Scorer(monitor, 12, lambda: move(signature)[0, 0])
        assert scorer.baseline == Baseline()
        replayed = Replayed(graph.map_heads(move), "An. Is 44", list(range(10)), passages)
        return [
            (pytest.approx(x.score, abs=1e-5), x.evidence)
            for x in replayed.reviewed(scorer)[1].claims
        ]

    expected = [(score.expected, evidence) for score, evidence in claims(lambda x: x)]
    assert len(expected) == 2
    assert all(claims(relabeling(12, 4, seed)) == expected for seed in range(3))


def test_evidence_follows_the_heads_that_copy():
    graph = random_graph().map(lambda tensor: tensor[:1])
    signature = torch.zeros(*graph.heads.shape[2:], len(BUILT.statistics))
    signature[3:, :, BUILT.heads.index("emitted"), 0] = 1
    graph.focus[:], graph.focus[:, :, 3:] = 3, 25
    graph.focus[:, :3, 3:] = 15
    votes = Pointers(signature, BUILT)(graph)[0].numpy()
    evidence = Evidence(Passages(["Others look here.", "First.", "Why?"], [0, 10, 20]))
    assert (evidence.of(votes), evidence.of(votes[3:])) == ("First.", None)
