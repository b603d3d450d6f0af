import pytest
import torch
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from lemon import UnsupportedError
from lemon.attention.rows import attention_rows
from lemon.attention.tap import tap
from tests import reference, tiny


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
@pytest.mark.parametrize("count", [1, 9, 3 * tiny.WINDOW])
def test_tapped_rows_equal_eager_attention(architecture, count):
    model, ids, calls = tiny.llm(architecture), tiny.ids(3 * tiny.WINDOW), []
    with torch.no_grad(), tap(model, calls.append):
        model(tiny.batch(ids))
    assert all(call.weights is None for call in calls), "the LLM left its fused kernel"
    rows = attention_rows([call.last(count) for call in calls], len(ids), model.device)[0]
    torch.testing.assert_close(
        rows.cpu(), reference.eager(model, ids)[0][:, :, -count:], atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_a_tap_changes_no_logit_and_leaves_nothing_behind(attention):
    model, ids = tiny.llm(attention=attention), tiny.batch(tiny.ids(20))
    before = dict(ALL_ATTENTION_FUNCTIONS)
    with tap(model, lambda call: None):
        tapped = model(ids).logits
    assert torch.equal(tapped, model(ids).logits)
    assert dict(ALL_ATTENTION_FUNCTIONS) == before


def test_other_kernels_are_refused_by_name():
    with (
        pytest.raises(UnsupportedError, match="flex_attention"),
        tap(tiny.llm(attention="flex_attention"), print),
    ):
        pass
