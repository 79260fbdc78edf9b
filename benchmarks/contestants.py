"""The same job as done by us and by each peer. It runs as a script in the peer's environment, and prints JSON.

python contestants.py read|split NAME FILE...
python contestants.py embed NAME MODEL TEXTS.json VECTORS.npy
"""

import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path

Work = Callable[[bytes, str], object]  # takes a file's bytes and its form


def reader(name: str) -> Work:
    """Each does all that it can of markdown, Items, chunks and facts."""
    if name == "doc2dict":
        from doc2dict import flatten_dict, html2dict
        from doc2dict.mapping_dicts.sec_html_mapping_dicts import dict_10k_html

        return lambda raw, _: flatten_dict(html2dict(raw.decode(errors="replace"), dict_10k_html), format="markdown")
    if name == "edgartools":
        from edgar.documents import HTMLParser, ParserConfig

        def read(raw: bytes, form: str) -> object:
            document = HTMLParser(ParserConfig(form=form)).parse(raw.decode(errors="replace"))
            return document.to_markdown(), [section.text() for section in document.sections.values()]

        return read
    from edgar_assets import read_filing

    return read_filing


def splitter(name: str) -> Work:
    """Each gives the header, and every document's fields and undecoded body."""
    if name == "edgartools":
        from edgar.sgml import FilingSGML

        return lambda raw, _: FilingSGML.from_text(raw.decode(errors="replace"))
    from edgar_assets.filings.sgml.header import read_header
    from edgar_assets.filings.sgml.submission import split_submission

    return lambda raw, _: split_submission(raw, read_header(raw))


def time_files(work: Work, files: list[str]) -> dict[str, float]:
    """A file is in memory before its clock starts."""
    size = seconds = 0.0
    for file in files:
        raw, form = Path(file).read_bytes(), "10-Q" if "10-Q" in Path(file).name else "10-K"
        started = time.process_time()
        work(raw, form)
        seconds += time.process_time() - started
        size += len(raw)
    return {"megabytes": size / 1e6, "cpu_seconds": seconds}


def time_embedding(model: str, texts_file: str, vectors_file: str) -> dict[str, float]:
    import numpy as np
    from sentence_transformers import SentenceTransformer

    texts, encoder = json.loads(Path(texts_file).read_text()), SentenceTransformer(model)
    encoder.encode(texts[:64])
    started = time.perf_counter()
    vectors = encoder.encode(texts)
    seconds = time.perf_counter() - started
    np.save(vectors_file, vectors)
    return {"seconds": seconds}


def refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("A reader may not use the network.")


if __name__ == "__main__":
    job, name, *arguments = sys.argv[1:]
    logging.disable(logging.CRITICAL)
    if job == "embed":
        print(json.dumps(time_embedding(*arguments)))
    else:
        sys.addaudithook(refuse_network)
        print(json.dumps(time_files({"read": reader, "split": splitter}[job](name), arguments)))
