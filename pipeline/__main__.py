"""`python -m pipeline STAGE ARGUMENTS` runs one stage, as DVC does."""

import sys
from importlib import import_module
from pkgutil import iter_modules

from lemon.cli.terminal import reporting_errors
from pipeline import stages
from pipeline.settings import Settings

known = [module.name for module in iter_modules(stages.__path__)]
if len(sys.argv) < 2 or sys.argv[1] not in known:
    sys.exit(f"Usage: python -m pipeline {{{','.join(known)}}} ARGUMENTS")
with reporting_errors():
    settings = Settings.load()
    import_module(f"pipeline.stages.{sys.argv[1]}").run(settings, *sys.argv[2:])
