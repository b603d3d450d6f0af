"""Fine-tune the holdout's first monitor on a few of the holdout's own training responses."""

from dataclasses import replace

from lemon.trained import TrainedMonitor
from pipeline.config import layout
from pipeline.config.settings import Settings
from pipeline.corpus.items import Corpus
from pipeline.examples.rows import draw
from pipeline.methods.base import Run
from pipeline.methods.training import CODE
from pipeline.methods.training.config import training_config
from pipeline.methods.training.tuning import fine_tuned
from pipeline.storage.digests import digest, write_digest
from pipeline.storage.resume import publish, work_folder


def run(settings: Settings, dataset: str, holdout: str, labelled: str) -> None:
    count, start = int(labelled), layout.monitor(dataset, holdout, settings.monitors[0])
    output, items = layout.adapted(dataset, holdout, count), Corpus(dataset, holdout).split("train")
    items.sort(key=lambda item: draw(settings.seed, item.id))  # Smaller sets lie in larger ones.
    inputs = digest(start, layout.labels_digest(dataset, holdout))
    work = work_folder(output, inputs, settings.training, settings.seed, code=CODE)
    (result := work / "monitor").mkdir(exist_ok=True)
    if count <= len(items):
        how = training_config(settings), Run(settings.on_one_device().compute, settings.seed, work)
        tuned = fine_tuned(TrainedMonitor.read(start), items[:count], *how)
        about = tuned.trained_on | {"adapted_to": holdout, "adapted_on": count}
        replace(tuned, trained_on=about).save(result)
    else:
        (result / "README").write_text(f"{holdout} has only {len(items)} training responses.\n")
    publish(result, output)
    write_digest(layout.monitor_digest(dataset, holdout, f"adapted-{count}"), output)
