"""What the commands write, and what becomes of output that cannot be written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import symbound
from symbound import cli

LOSSES = Path(__file__).parents[2] / "examples" / "losses.csv"
WRITERS = {
    "notes.tex": lambda path, k: symbound.latex("scale_shift", output=path, title=f"No. {k}"),
    "notes.md": lambda path, k: symbound.latex("scale_shift", output=path, title=f"No. {k}"),
    "proof.sb": lambda path, k: symbound.derive("svm", emit=path, name=None),
    "table.csv": lambda path, k: symbound.compare(
        "finite_class", over=f"m=10..{k + 1}00", set={"c": 1, "N": 9}, csv=path
    ),
    "plot.svg": lambda path, k: symbound.plot("hinge", output=path, high=k + 1),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_users_file_is_kept_and_our_own_is_replaced(tmp_path, name, caplog):
    path, write = tmp_path / name, WRITERS[name]
    path.write_text("by hand")
    write(path, 1)
    assert f"kept as {path}.bak" in caplog.text
    write(path, 2)
    assert len(list(tmp_path.iterdir())) == 2
    path.write_bytes(edited := b"edited " + path.read_bytes())
    write(path, 3)
    assert (tmp_path / f"{name}.bak").read_text() == "by hand"
    assert (tmp_path / f"{name}.2.bak").read_bytes() == edited


def command(*arguments, **options):
    call = [sys.executable, "-m", "symbound", *arguments]
    return subprocess.run(call, stderr=subprocess.PIPE, text=True, **options)


def test_a_windows_code_page_is_no_crash():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = command("derive", "svm", env=environment, stdout=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 * B * X / sqrt(m)" in done.stdout


@pytest.mark.parametrize("buffered", ["", "1"])
@pytest.mark.parametrize("arguments", [["list"], ["show", "massart"]])
def test_a_closed_pipe_ends_quietly(arguments, buffered):
    reader, writer = os.pipe()
    os.close(reader)
    done = command(*arguments, stdout=writer, env=os.environ | {"PYTHONUNBUFFERED": buffered})
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no full device")
@pytest.mark.parametrize("buffered", ["", "1"])
def test_a_full_disk_is_an_error(buffered):
    with open("/dev/full", "w") as full:
        done = command(
            "show", "massart", stdout=full, env=os.environ | {"PYTHONUNBUFFERED": buffered}
        )
    assert (done.returncode, done.stderr) == (2, "error: the output: No space left on device\n")


def status(arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main(arguments)
    return stop.value.code


def test_running_out_of_memory_is_an_error(monkeypatch, capsys):
    monkeypatch.setattr("symbound.api.rademacher.as_table", lambda *_: bytearray(1 << 60))
    assert status(["rademacher", str(LOSSES)]) == 2
    assert "not enough memory" in capsys.readouterr().err


def test_click_expands_patterns_on_windows(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.sb").write_text("lemma a: show 1 < 2")
    monkeypatch.setattr(sys, "argv", ["symbound", "check", str(tmp_path / "*.sb")])
    monkeypatch.setattr("click.core.os", type("os", (), {**vars(os), "name": "nt"}))
    assert status(None) == 0
    assert "1 proved" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [[], ["prove"], ["check"], ["derive"]])
def test_h_gives_help(arguments, capsys):
    assert status([*arguments, "-h"]) == 0
    assert "Usage:" in capsys.readouterr().out
