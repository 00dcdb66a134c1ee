import z3

from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import decide


def test_z3_leaves_ctrl_c_to_python():
    assert decide(s.TRUE())
    assert z3.get_param("ctrl_c") == "false"
