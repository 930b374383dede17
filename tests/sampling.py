"""Keeping the slow tests few. Every test always runs, and `--thorough` adds its further seeds and combinations."""


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="run every seed and combination of the sampled tests")


def pytest_configure(config):
    config.addinivalue_line("markers", "sampled: runs its first seed, and each other value of a parameter once")


def pytest_collection_modifyitems(config, items):
    if config.getoption("thorough"):
        return
    cases = {}
    for item in items:
        if item.get_closest_marker("sampled"):
            cases.setdefault(item.function, []).append(item)
    spare = {item for own in cases.values() for item in set(own) - _covering(own)}
    config.hook.pytest_deselected(items=list(spare))
    items[:] = [item for item in items if item not in spare]


def _covering(cases):
    """A few cases that between them have each value of each parameter."""

    def values(case):
        return {(name, repr(value)) for name, value in case.callspec.params.items() if name != "seed"}

    chosen, lacking = {cases[0]}, set().union(*map(values, cases)) - values(cases[0])
    while lacking:
        chosen.add(best := max(cases, key=lambda case: len(values(case) & lacking)))
        lacking -= values(best)
    return chosen
