import pickle
from collections import Counter

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from unrolled.tagging import Grammar, Sentence, Tagger, compare
from unrolled.tagging.network import TaggerNetwork

SMALL = {"cell": "rnn", "embedding_size": 16, "hidden_size": 24, "num_layers": 1, "dropout": 0}


@pytest.fixture(scope="module")
def corpus():
    return Grammar().sample(3000, seed=0, without=["it was a stray"])


@pytest.fixture(scope="module")
def taggers(corpus):
    return {
        both: Tagger(bidirectional=both, epochs=5, **SMALL).fit(corpus) for both in (False, True)
    }


def test_the_grammars_probabilities_are_its_frequencies():
    grammar = Grammar()
    sample = grammar.sample(40_000, seed=1)
    starts = {(pronoun, "was", "pretty") for pronoun in ("it", "he", "she", "they")}
    seen = Counter(s.tags[2] for s in sample if s.words[:3] in starts)
    exact = grammar.probabilities("it was pretty", look_ahead=False).iloc[2]
    assert seen["JJ"] / seen.total() == pytest.approx(exact["JJ"], abs=0.06)
    assert grammar.probabilities("it was pretty", look_ahead=True).iloc[2]["JJ"] == pytest.approx(1)
    pairs = {pair for s in sample for pair in zip(*s, strict=True)}
    assert sum(n > 1 for n in Counter(word for word, _ in pairs).values()) > 25


def test_only_the_bidirectional_tagger_sees_the_puppy(corpus, taggers):
    assert not any(s.words[:4] == ("it", "was", "a", "stray") for s in corpus)
    short, long = "It was a stray", "It was a stray puppy"
    np.testing.assert_allclose(
        *(taggers[False].probabilities(s)[:4] for s in (short, long)), atol=1e-5
    )
    assert [taggers[True].tag(s).tags[3] for s in (short, long)] == ["NN", "JJ"]


@pytest.mark.parametrize("cell", ["rnn", "lstm"])
def test_reversing_within_each_length_equals_torchs_packing(cell):
    torch.manual_seed(0)
    network = TaggerNetwork(9, 4, cell, 3, 5, depth=2, both=True, dropout=0)
    twin = getattr(torch.nn, cell.upper())(3, 5, num_layers=2, bidirectional=True)
    twin.load_state_dict(
        {
            name.replace("l0", f"l{depth}{suffix}"): weight
            for suffix, layers in [("", network.forwards), ("_reverse", network.backwards)]
            for depth, layer in enumerate(layers)
            for name, weight in layer.state_dict().items()
        }
    )
    words, lengths = torch.randint(9, (7, 3, 1)), torch.tensor([2, 7, 4])
    packed = pack_padded_sequence(
        network.embedding.weight[words[..., 0]], lengths, enforce_sorted=False
    )
    expected = network.read_out(pad_packed_sequence(twin(packed)[0])[0])
    real = torch.arange(7)[:, None] < lengths
    torch.testing.assert_close(network(words, lengths)[real], expected[real])


def test_a_sentence_gets_the_same_tags_alone_as_in_a_batch(corpus, taggers):
    assert taggers[True].tag_all(corpus[:150]) == [taggers[True].tag(s) for s in corpus[:150]]


def test_typed_text_may_hold_anything(taggers):
    tagged = taggers[True].tag("The ZEBRA didn’t see her, <b>3.5</b> 🐕!")
    assert tagged.words[:7] == ("The", "ZEBRA", "did", "n't", "see", "her", ",")
    assert tagged.tags[0] == "DT" and len(tagged.tags) == len(tagged.words)


def test_a_seed_fixes_the_fit_and_it_pickles(corpus):
    state = torch.get_rng_state()
    a, b = (Tagger(epochs=1, hidden_size=4).fit(corpus[:100]) for _ in range(2))
    assert a.probabilities("a dog").equals(pickle.loads(pickle.dumps(b)).probabilities("a dog"))
    assert torch.equal(state, torch.get_rng_state())


def test_the_baseline_and_the_kinds_of_word():
    training = [Sentence(("a", "a", "a", "b", "b"), ("X", "X", "Y", "Y", "Y"))]
    table = compare({}, training, [Sentence(("a", "b", "c"), ("Y", "Y", "Y"))])
    assert table["commonest tag"].to_dict() == {
        ("a", "ambiguous"): False,
        ("b", "one tag"): True,
        ("c", "unseen"): True,
    }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: Tagger().tag("hello"), r"call \.fit"),
        (lambda t: Tagger().fit([]), "no sentences"),
        (lambda t: Tagger().fit([(["a", "b"], ["X"])]), "Sentence 0 must be"),
        (lambda t: t.tag("  "), "one or more words"),
        (lambda t: t.tag_all("a dog"), "list of sentences"),
        (lambda t: Grammar().probabilities("a a", look_ahead=False), "cannot produce 'a a'"),
        (lambda t: Grammar().probabilities("it was", look_ahead=True), "no sentence ends"),
    ],
)
def test_bad_input_is_named(taggers, call, message):
    with pytest.raises((ValueError, RuntimeError, TypeError), match=message):
        call(taggers[True])


def test_the_grammar_takes_a_list_of_words_as_it_takes_text():
    grammar = Grammar()
    typed = grammar.probabilities("It was", look_ahead=False)
    assert grammar.probabilities(["It", "was"], look_ahead=False).equals(typed)
    with pytest.raises(ValueError, match="one or more words"):
        grammar.probabilities("", look_ahead=False)
