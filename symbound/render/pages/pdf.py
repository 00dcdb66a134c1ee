"""Running the user's TeX, in a folder of its own and with no shell escape."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from symbound.support.errors import InputError

_ENGINES = ("pdflatex", "lualatex", "xelatex")
_OPTIONS = ("-no-shell-escape", "-interaction=batchmode", "-halt-on-error")
_SECONDS = 180
_MOST_PASSES = 3  # the contents move the pages that they list


@dataclass(frozen=True)
class Compiled:
    pdf: bytes
    log: str


def find_engine() -> str:
    for engine in _ENGINES:
        if path := shutil.which(engine):
            return path
    raise InputError(
        "a .pdf needs TeX, and pdflatex was not found. Install TeX Live (on Debian or Ubuntu, "
        "`apt install texlive-latex-recommended`), MacTeX or MiKTeX; or write a .tex file instead"
    )


def compile_tex(source: str) -> Compiled:
    engine = find_engine()
    # TeX may read and write only in the folder where it runs, beside its own packages.
    environment = os.environ | {"openin_any": "p", "openout_any": "p", "max_print_line": "500"}
    with tempfile.TemporaryDirectory(prefix="symbound-") as name:
        folder, references = Path(name), None
        (folder / "notes.tex").write_text(source, encoding="utf-8")
        for _ in range(_MOST_PASSES):
            try:
                run = subprocess.run(
                    [engine, *_OPTIONS, "notes.tex"],
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise InputError(f"TeX did not finish in {_SECONDS} seconds") from None
            except OSError as error:
                raise InputError(f"cannot run {engine}: {error.strerror}") from None
            log = _text_of(folder / "notes.log")
            if run.returncode or not (folder / "notes.pdf").exists():
                raise InputError(_failure(log or run.stderr.decode(errors="replace")))
            previous, references = references, _text_of(folder / "notes.aux")
            if previous == references:
                break
        return Compiled((folder / "notes.pdf").read_bytes(), log)


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def _failure(log: str) -> str:
    if missing := re.search(r"File `([^']+)' not found", log):
        return f"TeX lacks {missing[1]}; on Debian or Ubuntu, install texlive-latex-recommended"
    error = re.search(r"^! (.*)", log, re.MULTILINE)
    cause = error[1] if error else log.strip()[-200:]
    return f"TeX stopped: {cause} (write a .tex file to see where)"
