"""The baselines that are linear in their features."""

from pipeline.methods.baselines import features
from pipeline.methods.baselines.linear import MAX_NUMBERS, Search
from pipeline.methods.baselines.regression import Recipe, Regression

PROBABILITY = Regression(
    "A token scores higher the less probable the LLM finds it.",
    {"response": Recipe(features.surprise)},
)
ENTROPY = Regression(
    "A token scores the entropy of the LLM's distribution, and a response its highest.",
    {"response": Recipe(features.entropy)},
)
MEAN_ENTROPY = Regression(
    "A token scores the entropy of the LLM's distribution, and a response their mean.",
    {"response": Recipe(features.entropy)},
    averaged=True,
)
POSITION = Regression(
    "A token scores higher the later it comes in the response.",
    {"response": Recipe(features.position)},
)
LENGTH = Regression(
    "A prompt scores higher the more tokens follow its system turn.",
    {"prompt": Recipe(features.length)},
)
_NGRAM_PENALTIES = (0.1, 0.01, 3e-3, 1e-3, 3e-4, 1e-4)
TEXT_ONLY = Regression(
    "A regression reads only the text, and nothing from inside the LLM.",
    {
        "response": Recipe(features.text, Search(windows=(1,))),
        "prompt": Recipe(features.ngrams, Search((1,), _NGRAM_PENALTIES, 8 * MAX_NUMBERS, False)),
    },
)
LOOKBACK = Regression(
    "A regression reads how much each head attends to the prompt, as in Lookback Lens.",
    {"response": Recipe(features.lookback, Search())},
)
SUPERVISED_LOOKBACK = Regression(
    "The regression of Lookback Lens is trained on the held-out LLM's own labels.",
    {"response": Recipe(features.lookback, Search(size=4 * MAX_NUMBERS))},
    supervised=True,
)
HIDDEN_STATE = Regression(
    "A regression reads the hidden state of the LLM's middle layer.",
    {
        # States are so wide that the matrix holds few tokens. More responses would gain nothing.
        "response": Recipe(features.hidden_state, Search(), max_responses=1024),
        "prompt": Recipe(features.hidden_state, Search(windows=(1,))),
    },
    reads=("hidden",),
)
SYSTEM_ATTENTION = Regression(
    "A prompt scores higher the less its last token attends to the system turn.",
    {"prompt": Recipe(features.distraction)},
)
TRACKER = Regression(
    "It is attn-sys over the twentieth of the heads in which that attention falls most steadily "
    "on the guard's probes, as in Attention Tracker.",
    {"prompt": Recipe(features.tracked_distraction)},
)
