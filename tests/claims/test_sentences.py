from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemon.claims.sentences import LONGEST, sentence_starts
from lemon.llm.encoder import Encoder
from tests import tiny


@pytest.mark.parametrize(
    "sentences",
    [
        ["It opened in 1932. ", "Who built it? ", "Nobody knows!"],
        ["Dr. Ito paid $3.50 to J. Smith, e.g. By card. ", "He left."],
        ['She said "Stop." ', "It is 5 km long.[1][2] ", "**Done.** ", "Yes"],
        ["Steps:\n\n", "1. Wait.\n", "2. Scrape it.\n", "- Wash it"],
        ["Es öffnet am 9. Mai. ", "Montags nicht."],
        ["Tiene 35 puestos. ", "¿Quieres más?"],
        ["图书馆建于1986年。", "他说：“周一闭馆。”", "对吗？"],
        ["\n\n```\nx = a.b\n", "```"],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in pairwise([*sentence_starts(text), len(text)])] == sentences


PIECES = ["Dr", "a", "B", "7", ".", "?", " ", "\n", "。", '"', "[1]", "word " * 50, "x" * 300]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_more_text_never_moves_a_cut_and_no_sentence_is_too_long(pieces):
    text, streamed = "", [0]
    for piece in pieces:
        text += piece
        streamed += sentence_starts(text, streamed[-1])[1:]
    assert streamed == sentence_starts(text)
    assert all(end - start <= 2 * LONGEST for start, end in pairwise([*streamed, len(text)]))


def test_a_prompts_passages_know_their_tokens():
    encoder = Encoder(tiny.tokenizer(tiny.CHATML))
    ids = encoder.prompt("Anna lives in Oslo. 她很好。Ben is 41.")
    passages = encoder.passages(ids)
    wanted = ["Anna lives in Oslo.", "她很好。", "Ben is 41."]
    assert passages.texts == ["user", *wanted, "assistant"]
    spans = pairwise(passages.starts[1:])
    assert [encoder.decode(ids[start:end]).strip() for start, end in spans] == wanted
