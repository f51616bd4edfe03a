"""What the benchmarks share."""

from time import perf_counter


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def best_of(rounds, *rivals):
    """Each rival's shortest time. They take turns, so that all meet the same conditions."""
    times = [[seconds(work) for work in rivals] for _ in range(rounds + 1)]
    return [min(column) for column in zip(*times[1:], strict=True)]


def row(*cells):
    """Print a row of a Markdown table."""
    print(
        "|", " | ".join(f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else str(cell) for cell in cells), "|"
    )


def table(*headings):
    print()
    row(*headings)
    print("|---" * len(headings) + "|")
