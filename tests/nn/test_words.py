import torch

from lemon.nn.words import CommonWords, WordMixer, logsumexp_by, max_by, mean_by

SIZES = [1, 4, 3]
CLAIM = torch.arange(3).repeat_interleave(torch.tensor(SIZES))


def test_sums_over_groups_are_those_of_each_group():
    x = torch.randn(8, 5, generator=torch.Generator().manual_seed(0))
    for by, whole in ((mean_by, torch.mean), (max_by, torch.amax), (logsumexp_by, torch.logsumexp)):
        torch.testing.assert_close(by(x, CLAIM), torch.stack([whole(p, 0) for p in x.split(SIZES)]))


def test_a_word_sees_all_of_its_own_claim_and_no_other():
    torch.manual_seed(0)
    mixer, x = WordMixer(5, 16, 1, depth=2), torch.randn(8, 5)
    jacobian = torch.autograd.functional.jacobian(lambda x: mixer(x, CLAIM)[:, 0], x)
    assert torch.equal(jacobian.any(-1), CLAIM[:, None] == CLAIM)


def test_only_known_words_have_a_vector():
    common = CommonWords(4)
    common.know([70, 5, 2**32 - 1])
    common.vectors.data = torch.arange(4.0)[:, None].expand(-1, CommonWords.WIDTH) + 1
    hashes = torch.tensor([0, 5, 6, 70, 2**32 - 1, 2**32 - 2])
    assert common(hashes)[:, 0].tolist() == [0, 2, 0, 3, 4, 0]
