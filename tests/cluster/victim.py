"""Ingests, merges, compacts and publishes over and over, in a child that the test kills at random.

Each line on standard input starts a child, whose process id is printed. Forking saves importing everything each time.
"""

import os
import sys
from pathlib import Path

from edgar_assets.pipeline.corpus.parse import Parser, read
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.store import Store, upkeep
from edgar_assets.store.tables.corpus import PARSED


def work(files):
    with Store(create=True) as store, Parser(store) as parser:
        parser.workers.map = lambda jobs: ((job, read(job)) for job in jobs)  # a kill then takes the reader too
        for file in files:
            say("ingest")
            import_files(store, [file])
            parser.parse(store.ledger.pending(PARSED, ["1"]))
            say("merge")
            store.merge()
            say("publish")
            store.publish()
            say("compact")
            upkeep.compact(store)
            upkeep.clean_up(store)
            say("done")


def say(step):
    os.write(1, f"{step}\n".encode())  # one write, so that a kill never leaves half a line


if __name__ == "__main__":
    upkeep.SMALL_BATCHES_TOLERATED = 1
    for line in sys.stdin:
        if not (child := os.fork()):
            say(os.getpid())
            work([Path(name) for name in line.split("\t")[:-1]])
            os._exit(0)
        say(f"exit {os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}")
