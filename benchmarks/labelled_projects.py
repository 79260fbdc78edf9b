"""Scores the backend that your settings name on paragraphs that you have labelled: see docs/projects.md.

    python -m benchmarks.labelled_projects LABELS.jsonl

Unlike the other benchmarks it may ask a real model. The replies and their cost go to your dataset, under its cap.
"""

import json
from collections import defaultdict
from pathlib import Path

import click

from benchmarks.report import table, tally
from edgar_assets.pipeline.projects.mentions import model_backend
from edgar_assets.settings import load_settings
from edgar_assets.store import Store
from spid.checking import Checker
from spid.gate import Gate
from spid.llm.prompt import Question, claims_of
from spid.places import load_gazetteer
from spid.records import Claim, Passage, Window
from spid.rules import RulesBackend
from spid.taxonomy import Taxonomy, load_taxonomy


@click.command(help=__doc__)
@click.argument("path", metavar="LABELS.jsonl", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(path: Path) -> None:
    taxonomy = load_taxonomy(load_settings().taxonomy_file)
    gate, checker = Gate(taxonomy), Checker(taxonomy, load_gazetteer())
    labels = [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    if not all({"text", "projects"} <= label.keys() for label in labels):
        raise click.UsageError(f"Each line of {path} needs `text` and `projects`.")
    gated = [gate.windows([Passage(path.name, 0, label["text"])], label.get("filer", "")) for label in labels]
    claims = _claims([window for windows in gated for window in windows], taxonomy)
    checks = defaultdict(list)
    for label, windows in zip(labels, gated, strict=True):
        found = [mention for window in windows for mention in checker.check(window, claims[window])[0]]
        if label["projects"]:
            checks["Gate recall"].append(bool(windows))
            checks["Paragraph recall"].append(bool(found))
        if not found:
            continue
        checks["Paragraph precision"].append(bool(label["projects"]))
        given = {
            "project_type": {mention.claim.project_type for mention in found},
            "status": {mention.claim.status for mention in found},
            "amount": {mention.total_cost.amount for mention in found if mention.total_cost},
        }
        for project in label["projects"]:
            for field in given.keys() & project.keys():
                checks[f"Right `{field}`"].append(project[field] in given[field])
    rows = ([name, tally(each)] for name, each in sorted(checks.items()))
    click.echo(table([f"{len(labels)} paragraphs", "Result"], rows))


def _claims(windows: list[Window], taxonomy: Taxonomy) -> dict[Window, list[Claim]]:
    settings = load_settings()
    if settings.extraction_backend == "rules":
        rules = RulesBackend(taxonomy, load_gazetteer())
        return {window: rules.extract(window) for window in windows}
    with Store(settings, create=True) as store:
        backend = model_backend(store, taxonomy)
        questions = {str(number): Question.about(window) for number, window in enumerate(windows)}
        backend.ask(questions)
        return {windows[int(name)]: claims_of(reply["mentions"]) for name, reply in backend.answers(questions).items()}


if __name__ == "__main__":
    main()
