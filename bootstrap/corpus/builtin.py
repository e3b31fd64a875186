"""The built-in readers and finders, offered through the same hooks as any plugin's."""

from bootstrap.core.sources import Finder, Reader
from bootstrap.corpus.finding import listed, plain, trained
from bootstrap.corpus.readers import binary, delimited, documents, json_files
from bootstrap.hooks import hookimpl


@hookimpl
def corpus_readers() -> dict[str, Reader]:
    return {
        "jsonl": json_files.read_jsonl,
        "ndjson": json_files.read_jsonl,
        "json": json_files.read_json,
        "wrench": json_files.read_json,
        "csv": delimited.read_delimited,
        "tsv": delimited.read_delimited,
        "xlsx": binary.read_excel,
        "parquet": binary.read_parquet,
        "spacy": binary.read_docbin,
        "txt": documents.read_txt,
        "md": documents.read_document,
        "document": documents.read_document,
        "lines": documents.read_each_line,
        "semeval": documents.read_semeval,
        "pubtator": documents.read_pubtator,
    }


@hookimpl
def candidate_finders() -> dict[str, Finder]:
    return {
        "terms": listed.terms,
        "patterns": listed.patterns,
        "entities": trained.entities,
        "noun_chunks": trained.noun_chunks,
        "names": plain.names,
        "phrases": plain.phrases,
    }
