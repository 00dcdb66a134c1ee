import z3

from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import decide


def test_z3_leaves_ctrl_c_to_python(monkeypatch):
    scripts, run = [], z3.Z3_eval_smtlib2_string
    monkeypatch.setattr(
        z3, "Z3_eval_smtlib2_string", lambda z, script: scripts.append(script) or run(z, script)
    )
    assert decide(s.TRUE())
    assert "(set-option :ctrl_c false)(check-sat)" in scripts[-1]
