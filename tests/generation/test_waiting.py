"""On a GPU, the host waits for the device whenever values pass between them."""

import pytest
from torch.overrides import TorchFunctionMode

from lemon import Monitor
from tests import tiny

CROSSING = {"tolist", "item", "cpu", "numpy", "nonzero", "tensor", "as_tensor", "new_tensor"}
CROSSING |= {"__bool__", "__int__", "__float__", "__index__"}


class Crossings(TorchFunctionMode):
    """It follows what `cpu()` gave, as reading that waits for nothing."""

    def __init__(self):
        super().__init__()
        self.count, self.on_host = 0, []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result, name = function(*args, **kwargs or {}), function.__name__
        is_on_host = bool(args) and any(args[0] is known for known in self.on_host)
        self.count += name in CROSSING and not is_on_host
        if is_on_host or name == "cpu":
            self.on_host.append(result)
        return result


def per_token(generate, *args, **options):
    counts = []
    for length in (10, 30):
        with Crossings() as crossings:
            generate(*args, min_new_tokens=length, max_new_tokens=length, **options)
        counts.append(crossings.count)
    return (counts[1] - counts[0]) / 20


@pytest.mark.parametrize("options", [{}, {"on_token": lambda *_: None}], ids=["blocks", "at once"])
def test_a_token_and_its_score_leave_the_device_in_one_copy(tokenizer, options):
    monitored = Monitor.load().attach(model := tiny.llm(), tokenizer)
    plain = per_token(model.generate, tiny.batch(tiny.ids(5)))
    assert per_token(monitored.generate, "The passage answers", **options) == plain + 1
