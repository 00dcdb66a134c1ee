"""Short ways for tests to check a piece of `.sb` text."""

import symbound


def results(text, imports="basics"):
    report = symbound.check(f"import {imports}\n{text}\n", cache=True)
    return {result.name: result for result in report.results}


def result(text, imports="basics"):
    """The last result of the text."""
    return list(results(text, imports).values())[-1]


def assert_proved(text, imports="basics"):
    for each in results(text, imports).values():
        assert each.status == "proved", str(each)
