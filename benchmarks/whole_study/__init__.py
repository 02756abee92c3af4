"""Everything that a user waits for, through the window and the command line. Linux and macOS only."""

SIZES = (4_000, 100_000, 1_000_000, 10_000_000)
# Events in a session (None: twelve very long sessions), and codes.
SHAPES = {"short-5": (20, 5), "short-200": (20, 200), "long-5": (None, 5), "long-200": (None, 200)}


def code_names(count: int) -> list[str]:
    return [f"Code {number}" for number in range(1, count + 1)]


def settings_for(name: str, codes: int) -> dict[str, str]:
    """What an analysis cannot run without; all else is left at its default."""
    pattern = {"pattern": " > ".join(code_names(codes)[:3])}
    return {"lsa-pattern": pattern, "spm-pattern": pattern, "spm-outcome": {"outcome": "grade"}}.get(name, {})
