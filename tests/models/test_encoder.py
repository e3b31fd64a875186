import json
import math

import numpy as np
import pytest
from safetensors.numpy import save_file
from support.corpora import relation_task, text_task
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from bootstrap import InputError
from bootstrap.core.candidate import Candidate, Mention
from bootstrap.models.features import Featurizer

WORDS = ["[UNK]", "[CLS]", "[SEP]", "rain", "caused", "floods", "the", "heavy"]
WIDTH, HEADS = 32, 2


def pair(text, first, second, name="x"):
    start, later = text.index(first), text.rindex(second)
    mentions = Mention(first, start, start + len(first)), Mention(second, later, later + len(second))
    return Candidate(name, text, *mentions)


def write_bert(folder, prefix="", gamma="weight", beta="bias", **config):
    """A one-layer BERT with random weights, which are returned."""
    shapes = {"word": len(WORDS), "position": 16, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in shapes.items()}
    layer = "encoder.layer.0"
    for name in "attention.self.query attention.self.key attention.self.value attention.output.dense".split():  # noqa: SIM905
        shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": (WIDTH,)}
    shapes |= {f"{layer}.intermediate.dense.weight": (64, WIDTH), f"{layer}.intermediate.dense.bias": (64,)}
    shapes |= {f"{layer}.output.dense.weight": (WIDTH, 64), f"{layer}.output.dense.bias": (WIDTH,)}
    for name in "embeddings", f"{layer}.attention.output", f"{layer}.output":
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    random = np.random.default_rng(1)
    weights = {
        name: (random.normal(0, 0.2, shape) + name.endswith("Norm.weight")).astype("f4")
        for name, shape in shapes.items()
    }
    spelt = {
        prefix + k.replace("Norm.weight", f"Norm.{gamma}").replace("Norm.bias", f"Norm.{beta}"): v
        for k, v in weights.items()
    }
    folder.mkdir(exist_ok=True)
    save_file(spelt, folder / "model.safetensors")
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": HEADS} | config
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights


def bert_layer(weights, ids):
    """BERT as its paper describes it, in plain NumPy."""

    def dense(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, segment = (
        weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    )
    x = norm(word[ids] + position[: len(ids)] + segment[0], "embeddings")
    parts = (np.split(dense(x, f"attention.self.{name}"), HEADS, 1) for name in ("query", "key", "value"))
    heads = []
    for query, key, value in zip(*parts, strict=True):
        attention = np.exp(query @ key.T / math.sqrt(WIDTH / HEADS))
        heads.append(attention / attention.sum(1, keepdims=True) @ value)
    x = norm(x + dense(np.hstack(heads), "attention.output.dense"), "encoder.layer.0.attention.output")
    inner = dense(x, "intermediate.dense")
    inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
    return norm(x + dense(inner, "output.dense"), "encoder.layer.0.output")


def small(folder, **features):
    return Featurizer(relation_task(folder, features={"encoder": "bert", "layers": 1} | features))


@pytest.mark.parametrize("spelling", [{}, {"prefix": "bert.", "gamma": "gamma", "beta": "beta"}])
def test_the_converted_model_computes_what_bert_does(tmp_path, spelling):
    weights = write_bert(tmp_path / "bert", **spelling)
    x = pair("heavy rain caused the floods", "heavy rain", "floods")
    (found,) = small(tmp_path).transform([x]).vectors.read()
    ids = [1, 7, 3, 4, 6, 5, 2]
    tables = bert_layer(weights, ids), weights["embeddings.word_embeddings.weight"][ids]
    expected = [table[tokens].mean(0) for table in tables for tokens in ([1, 2], [5], [3, 4])]
    np.testing.assert_allclose(found, expected, atol=0.06)


def test_mentions_far_apart_in_a_text_longer_than_the_window_are_both_encoded(tmp_path):
    words = write_bert(tmp_path / "bert")["embeddings.word_embeddings.weight"]
    x = pair("the " * 50 + "rain " + "the " * 50 + "floods" + " the" * 50, "rain", "floods")
    (found,) = small(tmp_path).transform([x]).vectors.read()
    np.testing.assert_allclose(found[3:5], words[[3, 5]], atol=1e-3)
    assert found[:2].std(1).min() > 0.5


def test_only_new_rows_are_encoded_and_a_damaged_shard_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path / "cache"))
    write_bert(tmp_path / "bert")
    rows = [pair(f"rain {'the ' * count}floods", "rain", "floods") for count in range(9)]

    def encode(candidates):
        totals = {}
        features = small(tmp_path).transform(
            candidates, progress=lambda step, _, total: totals.update({step: total})
        )
        return totals.get("Encoding"), features.vectors.read()

    assert encode(rows[:8])[0] == 8
    count, vectors = encode(rows)
    assert (count, encode(rows[::-1])[0]) == (1, None)
    for damaged in (tmp_path / "cache").glob("*/*/*.npy"):
        damaged.write_bytes(damaged.read_bytes()[:-8] + b"damaged!")
    count, again = encode(rows)
    assert count == 9
    np.testing.assert_array_equal(again, vectors)


@pytest.mark.parametrize(
    ("config", "features", "words"),
    [
        ({"model_type": "roberta"}, {}, "model_type 'roberta'"),
        ({}, {"layers": 3}, "Set it to 1 or fewer"),
        ({}, {"revision": "0" * 32}, "has changed since this run was made"),
    ],
)
def test_an_encoder_that_cannot_serve_is_refused(tmp_path, config, features, words):
    write_bert(tmp_path / "bert", **config)
    with pytest.raises(InputError, match=words):
        small(tmp_path, **features).transform([pair("rain floods", "rain", "floods")])


def test_the_default_encoder_gives_a_row_the_same_vectors_in_any_batch():
    texts = [
        "A dog barked.",
        "A puppy barked.",
        "Shares fell sharply.",
        "Rates rose \ud800 again in March.",
        "",
    ]
    featurizer, rows = Featurizer(text_task()), [Candidate(text, text) for text in texts]
    together = featurizer.transform(rows, keep=False).vectors.read()
    alone = [featurizer.transform([row], keep=False).vectors.read()[0] for row in rows]
    np.testing.assert_array_equal(together, alone)
    dog, puppy, shares = together[:3, 0]
    assert np.linalg.norm(dog - puppy) < np.linalg.norm(dog - shares) / 2


def terms(task, x):
    return set(Featurizer(task).transform([x], keep=False).words.terms)


def test_a_pair_s_terms_are_its_wording_mentions_and_types():
    x = pair("Heavy Rain caused the floods.", "Rain", "floods")
    x.e1, x.e2 = x.e1._replace(type="EVENT"), x.e2._replace(type="Damage")
    assert terms(relation_task(features={"encoder": "none"}), x) == {
        *("caused", "< caused", "caused >", "between\tcaused", "length\t1"),
        *("e1\train", "e2\tfloods", "types\tevent\tdamage"),
    }


def test_a_trained_pipeline_adds_the_dependency_path():
    pytest.importorskip("en_core_web_sm")
    task = relation_task(features={"encoder": "none"}, nlp={"pipeline": "en_core_web_sm"})
    assert "path\tnsubj< cause >dobj" in terms(
        task, pair("The storm quickly caused long delays.", "storm", "delays")
    )
