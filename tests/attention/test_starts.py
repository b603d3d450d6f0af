import pytest

from lemon import Monitor
from lemon.attention.replay import Exchange
from lemon.attention.starts import replay_logs
from tests import reference, tiny


def passes_of(model):
    lengths = []
    model.register_forward_pre_hook(lambda module, inputs: lengths.append(inputs[0].numel()))
    return lengths


def asked(start, mark, length=60):
    return Exchange([*start, mark, *tiny.ids(length - 1, mark)], tiny.ids(6, mark))


@pytest.mark.parametrize("architecture", ["llama", "mistral", "gpt2", "lfm2"])
def test_each_row_of_a_mixed_log_gets_its_own_graph(architecture):
    model, one, two = tiny.llm(architecture), tiny.ids(240, 1), tiny.ids(250, 2)
    again = asked(one, 14)
    exchanges = [asked(two, 10), asked([], 11), again, asked(one, 12), asked(two, 13)]
    exchanges += [again._replace(response=[5, 6]), asked([], 15, 300), asked(one, 16)]
    graphs = list(replay_logs(model, exchanges))
    assert sorted(index for index, _ in graphs) == list(range(8))
    for index, graph in graphs:
        prompt, response, _ = exchanges[index]
        reference.assert_same_graph(graph, reference.graph(model, prompt, response), 1e-3)


def test_two_system_turns_under_one_header_each_run_once():
    header, lengths = tiny.ids(100), passes_of(model := tiny.llm())
    starts = [[*header, mark, *tiny.ids(139, mark)] for mark in (20, 21)]
    list(replay_logs(model, [asked(starts[mark % 2], mark) for mark in range(10, 16)]))
    assert lengths == [240, 65, 65, 65] * 2


def test_a_document_that_is_asked_about_once_does_not_keep_others_from_being_shared():
    system, lengths = tiny.ids(100), passes_of(model := tiny.llm())
    once, often = ([*system, mark, *tiny.ids(199, mark)] for mark in (20, 21))
    list(replay_logs(model, [asked(once, 10), *(asked(often, mark) for mark in (11, 12, 13))]))
    assert lengths == [365, 300, 65, 65, 65]


def test_a_row_that_is_too_long_to_share_leaves_the_others_sharing():
    start, lengths = tiny.ids(400), passes_of(model := tiny.llm(max_position_embeddings=2048))
    list(replay_logs(model, [asked(start, 10), asked(start, 11), asked(start, 12, 1100)]))
    assert lengths == [400, 65, 65, 1505]


def test_a_start_is_not_shared_where_positions_depend_on_the_whole_length():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4}
    rope |= {"rope_theta": 1e4, "factor": 4.0, "original_max_position_embeddings": 256}
    model, exchanges = tiny.llm(rope_parameters=rope), [asked(tiny.ids(240), x) for x in (10, 11)]
    for index, graph in replay_logs(model, exchanges):
        reference.assert_same_graph(graph, reference.graph(model, *exchanges[index][:2]), 1e-3)


def test_a_short_common_start_is_not_worth_a_pass():
    lengths = passes_of(model := tiny.llm())
    list(replay_logs(model, [asked(tiny.ids(20), mark, 280) for mark in (10, 11)]))
    assert lengths == [305, 305]


def test_score_runs_a_common_document_once_and_gives_the_same_scores(tokenizer):
    monitored = Monitor.load().attach(model := tiny.llm(), tokenizer)
    prompts = [f"{'Oslo has 7 ferries. ' * 25}{word}?" for word in ("Why", "How", "Is it so")]
    lengths = passes_of(model)
    alone = [monitored.score(prompt, "It has 8.") for prompt in prompts]
    apart = sum(lengths)
    together = monitored.score(prompts, ["It has 8."] * 3)
    assert min(lengths[:3]) > 256
    assert sum(lengths) - apart < apart / 2
    assert [x.score for x in together] == pytest.approx([x.score for x in alone], abs=1e-4)
