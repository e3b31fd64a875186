"""Text files: plain documents, a text on each line, and the SemEval and PubTator layouts."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from bootstrap.core.errors import InputError
from bootstrap.core.sources import Rows, Source
from bootstrap.corpus.columns import is_header
from bootstrap.corpus.files import read_lines, read_whole
from bootstrap.corpus.readers.delimited import read_delimited

SEMEVAL_SENTENCE = re.compile(r'([^\t"]+?)\s+"(.*<e[12]>.*)"')
PUBTATOR_TEXT = re.compile(r"([^\s|]+)\|([ta])\|(.*)", re.DOTALL)


class Abstract(NamedTuple):
    """A PubTator document. ``records`` are its mentions and relations, each with its line."""

    line: int
    id: str
    texts: list[str]
    records: list[tuple[int, list[str]]]


def text_layout(source: Source) -> str:
    """The reader for a ``.txt`` file, by its first line."""
    first = next((line.strip() for line in islice(read_lines(source), 20) if line.strip()), "")
    if PUBTATOR_TEXT.fullmatch(first):
        return "pubtator"
    if "<e1>" in first.lower():
        return "semeval" if SEMEVAL_SENTENCE.fullmatch(first) else "lines"
    return "tsv" if "\t" in first and is_header(first.split("\t"), source.headers) else "document"


def read_txt(source: Source) -> Rows:
    if source.section != "corpus" or source.settings.names:
        return read_delimited(source)
    readers = {
        "pubtator": read_pubtator,
        "semeval": read_semeval,
        "lines": read_each_line,
        "tsv": read_delimited,
    }
    return readers.get(text_layout(source), read_document)(source)


def read_document(source: Source) -> Rows:
    text = read_whole(source, "document_chars")
    if "\0" in text:
        raise InputError(f"{source.path} is not text. Save it as UTF-8 text, or set corpus.encoding.")
    yield 1, {"id": source.name or source.path.name, "text": text}


def read_each_line(source: Source) -> Rows:
    return ((line, {"text": text.strip()}) for line, text in enumerate(read_lines(source), 1) if text.strip())


def read_semeval(source: Source) -> Rows:
    """A numbered, quoted sentence; then, where it is labelled, its label and a comment."""
    start = 0
    row: dict[str, str] = {}
    for line, text in enumerate(map(str.strip, read_lines(source)), 1):
        if sentence := SEMEVAL_SENTENCE.fullmatch(text):
            if row:
                yield start, row
            start, row = line, {"id": sentence[1], "text": sentence[2]}
        elif not text or text.startswith("Comment"):
            continue  # comments explain the label, so functions must not see them
        elif row and "label" not in row and "<e1>" not in text:
            row["label"] = "none" if text.lower() == "other" else text
        else:
            raise InputError(
                f'{source.path}, line {line}: expected an id, a tab and a "sentence with <e1> tags". '
                "Mend the line."
            )
    if row:
        yield start, row


def read_pubtator(source: Source) -> Rows:
    """A document with its ``mentions``. Its ``label`` lists its facts as [head, tail, relation]."""
    for start, name, texts, records in _pubtator_documents(source):
        text = "\n".join(texts)
        mentions: list[list[Any]] = []
        facts = []
        for line, fields in records:
            if len(fields) >= 5 and fields[1].isdecimal() and fields[2].isdecimal():
                span = int(fields[1]), int(fields[2])
                # The format's own files write some quotes in a mention as spaces.
                if re.findall(r"\w+", text[slice(*span)]) != re.findall(r"\w+", fields[3]):
                    raise InputError(
                        f"{source.path}, line {line}: the text at {span} is {text[slice(*span)]!r}, "
                        f"not {fields[3]!r}. Mend the offsets."
                    )
                concept = fields[5] if len(fields) > 5 and fields[5] not in ("", "-", "-1") else None
                mentions.append([*span, fields[4], concept])
            elif len(fields) >= 4 and not fields[1].isdecimal():
                facts.append([fields[2], fields[3], fields[1]])
            else:
                raise InputError(
                    f"{source.path}, line {line}: this is no mention or relation. Mend the line."
                )
        yield start, {"id": name, "text": text, "mentions": mentions or None, "label": facts}


def _pubtator_documents(source: Source) -> Iterator[Abstract]:
    document = None
    for line, text in enumerate(read_lines(source), 1):
        if not text.strip():
            continue
        if part := PUBTATOR_TEXT.fullmatch(text.rstrip("\r\n")):
            if document is None or part[2] == "t" or part[1] != document.id:
                yield from [document] if document else []
                document = Abstract(line, part[1], [], [])
            document.texts.append(part[3])
        elif document and (fields := text.strip().split("\t"))[0] == document.id:
            document.records.append((line, fields))
        else:
            raise InputError(f"{source.path}, line {line}: expected `ID|t|title` before this. Mend the line.")
    yield from [document] if document else []
