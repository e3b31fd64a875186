"""Turns a publisher's BERT weights into an 8-bit CTranslate2 model in the cache, without torch."""

import json
import shutil
import zlib
from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from bootstrap.cache import cache_folder, cached, load_arrays, save_arrays
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import digest

VERSION = 1
"""Part of the cache key. Raise it when the conversion changes."""
FILES = ("config.json", "tokenizer.json", "model.safetensors")
WITHOUT = 'To work from words alone, set features.encoder = "none".'


def find_revision(encoder: str, wanted: str | None) -> str:
    """A hub model's commit, or a hash of a folder's files. The hub is asked once for each name."""
    if not Path(encoder).is_absolute():
        if wanted and len(wanted) == 40:
            return wanted
        entry = cached(
            "encoders",
            digest(encoder, wanted),
            lambda: {"revision": np.array(_fetch(encoder, wanted, FILES[0]).parent.name)},
        )
        return str(entry["revision"])
    found = digest(*(_content_hash(_fetch(encoder, None, name)) for name in FILES))
    if wanted not in (None, found):
        raise InputError(f"The encoder in {encoder} has changed since this run was made. Run the task again.")
    return found


def converted(encoder: str, revision: str, layers: int) -> Path:
    """The folder of the converted model, made if it is absent or damaged."""
    key = digest(VERSION, revision, layers)
    folder = cache_folder("encoders") / key
    with FileLock(folder.with_suffix(".lock")):
        record = load_arrays("encoders", key)
        if record is None or record["checksum"] != _checksum(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            _convert(encoder, lambda name: _fetch(encoder, revision, name), layers, folder)
            save_arrays("encoders", key, {"checksum": np.array(_checksum(folder))})
    return folder


def _checksum(folder: Path) -> int:
    total = 0
    for path in sorted(folder.glob("*")):
        total = zlib.crc32(path.read_bytes(), total)
    return total


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _fetch(encoder: str, revision: str | None, name: str) -> Path:
    if Path(encoder).is_absolute():
        if not (path := Path(encoder, name)).is_file():
            raise InputError(f"features.encoder: {encoder} has no {name}. It needs {', '.join(FILES)}.")
        return path
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(encoder, name, revision=revision))
    except Exception as error:  # the hub's errors come from whichever HTTP library its version uses
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"features.encoder: {encoder!r} is not a folder, and its {name} could not be downloaded "
            f"({cause}). Check the name and the network, or fetch it with `hf download {encoder}`. {WITHOUT}"
        ) from error


def _convert(encoder: str, fetch: Callable[[str], Path], layers: int, folder: Path) -> None:
    from ctranslate2 import specs

    config = json.loads(fetch("config.json").read_bytes())
    _check(encoder, config, layers)
    weights = _read_weights(encoder, fetch("model.safetensors"), layers)
    spec = specs.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    spec.scale_embeddings = False
    words = spec.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    np.save(folder / "words.npy", words)  # now, since quantising overwrites them
    # Every input is one segment, so that segment's vector is folded into the positions.
    positions = weights["embeddings.position_embeddings.weight"]
    spec.position_encodings.encodings = positions + weights["embeddings.token_type_embeddings.weight"][0]
    norms, linears = [(spec.layernorm_embedding, "embeddings")], []
    for number, layer in enumerate(spec.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        norms += [(attention.layer_norm, f"{at}.attention.output"), (layer.ffn.layer_norm, f"{at}.output")]
        linears += [
            (attention.linear[0], [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]),
            (attention.linear[1], [f"{at}.attention.output.dense"]),
            (layer.ffn.linear_0, [f"{at}.intermediate.dense"]),
            (layer.ffn.linear_1, [f"{at}.output.dense"]),
        ]
    for norm, name in norms:
        norm.gamma, norm.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
    for linear, names in linears:
        linear.weight = np.vstack([weights[f"{name}.weight"] for name in names])
        linear.bias = np.hstack([weights[f"{name}.bias"] for name in names])

    model = specs.TransformerEncoderModelSpec(spec)
    model.register_vocabulary([str(number) for number in range(len(words))])  # it is given ids, never words
    model.config.unk_token, model.config.layer_norm_epsilon = "0", config.get("layer_norm_eps", 1e-12)
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
    (folder / "window.txt").write_text(str(len(positions)))
    shutil.copyfile(fetch("tokenizer.json"), folder / "tokenizer.json")


def _check(encoder: str, config: dict[str, Any], layers: int) -> None:
    for key, needed in {
        "model_type": "bert",
        "hidden_act": "gelu",
        "position_embedding_type": "absolute",
    }.items():
        if (found := config.get(key, None if key == "model_type" else needed)) != needed:
            raise InputError(
                f"features.encoder: {encoder} has {key} {found!r}, and only {needed!r} is supported. "
                f"Name a BERT model. {WITHOUT}"
            )
    if layers > (most := config["num_hidden_layers"]):
        raise InputError(f"features.layers is {layers}, but {encoder} has {most}. Set it to {most} or fewer.")


def _read_weights(encoder: str, path: Path, layers: int) -> dict[str, np.ndarray]:
    """The tensors that are needed, under one spelling of their names."""
    from safetensors import SafetensorError, safe_open

    needed = ("embeddings.", *(f"encoder.layer.{number}." for number in range(layers)))
    try:
        with safe_open(path, "numpy") as file:
            return {
                name.replace(".gamma", ".weight").replace(".beta", ".bias"): file.get_tensor(key).astype("f4")
                for key in file.keys()  # noqa: SIM118 (not a dict)
                if (name := key.removeprefix("bert.")).startswith(needed)
            }
    except (SafetensorError, TypeError) as error:
        raise InputError(
            f"features.encoder: the weights of {encoder} cannot be read ({error}). "
            "They must be 16- or 32-bit floats in a safetensors file."
        ) from error
