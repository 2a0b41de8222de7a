import pytest


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Unit tests come first, since their failures explain the others."""
    items.sort(key=lambda item: "test_unit_suite" not in item.name)


def pytest_unconfigure(config: pytest.Config) -> None:
    """Ends the output with one plain line of totals."""
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    failed = len(stats.get("failed", [])) + len(stats.get("error", []))
    print(f"{len(stats.get('passed', []))} passed, {failed} failed")
