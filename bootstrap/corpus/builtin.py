"""The built-in readers and finders, offered through the same hooks as any plugin's."""

from bootstrap.core.sources import Reader
from bootstrap.corpus.readers.delimited import read_delimited
from bootstrap.corpus.readers.json_files import read_json, read_jsonl
from bootstrap.hooks import hookimpl


@hookimpl
def corpus_readers() -> dict[str, Reader]:
    return {
        "jsonl": read_jsonl,
        "ndjson": read_jsonl,
        "json": read_json,
        "csv": read_delimited,
        "tsv": read_delimited,
    }
