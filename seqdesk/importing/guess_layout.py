"""Guesses how the codes are laid out, and which columns hold them."""

import re
from collections import Counter, defaultdict

import numpy as np

from seqdesk.importing.guess_direction import are_step_names, guess_direction
from seqdesk.importing.recipe import Columns, Layout
from seqdesk.importing.survey import Seen, Survey
from seqdesk.importing.table import FILE, SHEET
from seqdesk.importing.vocabulary import IDS, is_bare_id

_NUMBER = re.compile(r"[0-9]{1,9}(?=\D*$)")
_CODE_SEPARATORS = ("->", "→", ">", ",", ";", "|", "-", "–", "/", " ", "")


def guess_layout(survey: Survey, taken: Columns) -> Layout:
    """`taken` are the columns that the user gave another role."""
    steps = step_columns(survey, taken)
    others = [seen for seen in survey.columns((*taken, *steps)) if not seen.ticks and not seen.is_time]
    coded = max((seen.named("code") for seen in others if seen.distinct > 1), default=0)
    if steps and _is_wide(survey, steps, others, coded):
        return guess_direction(survey, steps, taken).layout or "wide"
    ticks = tick_columns(survey, taken)
    texts = max((seen.named("code") for seen in others if seen.distinct > 1 and seen.numbers is None), default=0)
    if len(ticks) >= 2 and (coded < 0.7 or (len(ticks) >= 4 and texts < 1)) and _ticks_are_codes(survey, ticks, others):
        return "one_hot"
    written = string_column(survey, taken)
    if written and (coded < 0.7 or survey.by_name[written].named("code") >= coded):
        return "string"
    return "long"


def _is_wide(survey: Survey, steps: Columns, others: list[Seen], coded: float) -> bool:
    if any(survey.by_name[name].named("rater") for name in steps):
        return False
    columns = [survey.by_name[name] for name in steps]
    ids = [s.name for s in others if s.named(*IDS) or (is_bare_id(s.name) and not columns[0].named("code"))]
    owners = survey.key(ids).max() + 1 if ids else survey.rows
    ids_repeat = owners < 0.2 * survey.rows
    if steps == _counted_steps(survey) and owners == survey.rows:
        return True
    if all(seen.ticks for seen in columns):
        return bool(owners > 0.3 * survey.rows and coded < 0.7) and not _one_tick_each(columns)
    if len(steps) >= 5:
        numbered = all(_NUMBER.search(name) for name in steps)
        return not ids_repeat or (numbered and coded < 0.9)
    one_row_each = any(seen.distinct == survey.rows for seen in others) or not others
    return not ids_repeat and coded < 0.7 and (len(steps) > 2 or one_row_each)


def step_columns(survey: Survey, taken: Columns) -> Columns:
    """The columns that draw on one set of codes, in the order of their numbers."""
    if counted := _counted_steps(survey):
        return tuple(name for name in counted if name not in taken)
    columns = survey.columns((*taken, FILE, SHEET))
    families: dict[str, list[Seen]] = defaultdict(list)
    for seen in columns:
        if _NUMBER.search(seen.name) and not seen.name.startswith("column "):
            families[_stem(seen.name)].append(seen)
    numbered = [sorted(family, key=lambda seen: _number(seen.name)) for family in families.values()]
    numbered = [family for family in numbered if len(family) >= 2 and (_hold_steps(family) or _name_steps(family))]
    # Of several numbered sets, such as code and time for each step, the codes are the text.
    family = max(
        numbered,
        key=lambda f: (len(f) > 2, _hold_steps(f), f[0].numbers is None, f[0].named("code"), len(f)),
        default=[],
    )
    loose = _sharing([seen for seen in columns if seen in family or not _has_other_role(seen)])
    if loose and not family and not are_step_names(tuple(seen.name for seen in loose)):
        loose = _sharing([seen for seen in columns if seen in loose or _may_be_a_name(seen)])
    if len(loose) == 2 and loose[0].numbers is not None:  # an id and a code can both be small numbers
        loose = []
    if not family and loose:  # rare codes in a short last column must not drop it
        tail = columns[columns.index(loose[0]) :]
        loose = [s for s in tail if s in loose or (s.name.startswith("column ") and s.filled < loose[0].filled)]
    unrelated = len(loose) > 2 * len(family) or all(_NUMBER.search(seen.name) is None for seen in loose)
    return tuple(seen.name for seen in (loose if unrelated and len(loose) > len(family) else family))


def _counted_steps(survey: Survey) -> Columns:
    """T1, T2 ... after an actor and a session: SeqDesk's own wide export, however few or odd its codes."""
    names = tuple(seen.name for seen in survey.columns((FILE, SHEET)))
    steps = names[names.index("T1") :] if names[:2] == ("actor", "session") and "T1" in names else ()
    return steps if all(name == f"T{number}" for number, name in enumerate(steps, 1)) else ()


def _hold_steps(family: list[Seen]) -> bool:
    words = [s for s in family if s.distinct and s.numbers is None and not s.ticks and not s.is_time and s.length < 40]
    return len(words) >= max(3, 0.7 * len(family)) or len(_sharing(family)) >= 0.7 * len(family)


def _name_steps(family: list[Seen]) -> bool:
    """T1, T2, T3 or Week 1, Week 2, Week 3 are steps even if their codes never recur, or look like ticks."""
    named = _stem(family[0].name) in ("v", "x") or family[0].named("order", "time", "section") > 0
    coded = all(not seen.is_time and seen.length < 40 and (seen.numbers is None or seen.whole) for seen in family)
    return len(family) >= 3 and named and coded


def _has_other_role(seen: Seen) -> bool:
    return not _NUMBER.search(seen.name) and seen.named(*IDS, "order", "group", "outcome", "private", "time") >= 0.7


def _may_be_a_name(seen: Seen) -> bool:
    """Beside Ann and Ben, Mark is no grade and Sid no session id."""
    return seen.numbers is None and seen.name.istitle() and len(seen.name) <= 4 and seen.named(*IDS, "group") < 0.9


def _sharing(columns: list[Seen]) -> list[Seen]:
    """Those whose values mostly occur in the others too."""
    usable = [
        seen for seen in columns if not seen.is_time and seen.length < 80 and (seen.numbers is None or seen.whole)
    ]
    values = {seen: seen.labels.names[:3_000].to_pylist() for seen in usable}
    columns_with = Counter(value for names in values.values() for value in {name.casefold() for name in names})

    def shares(seen: Seen) -> bool:
        shared = np.array([columns_with[name.casefold()] > 1 for name in values[seen]], bool)
        counter = seen.numbers is not None and seen.distinct == len(seen.labels.index) > 5
        return not counter and seen.labels.counts()[:3_000][shared].sum() >= 0.6 * seen.filled

    sharing = [seen for seen in usable if shares(seen)]
    filled = [seen for seen in sharing if seen.filled]
    if sum(seen.ticks for seen in filled) >= 0.5 * len(filled):
        return []
    texts = [seen for seen in filled if seen.numbers is None]
    if len(texts) < 2 and len(filled) < 0.6 * len(columns):  # a few columns of small numbers are alike by chance
        return []
    return [seen for seen in sharing if len(texts) < 2 or seen.numbers is None] if len(filled) > 1 else []


def _stem(name: str) -> str:
    return re.sub(r"[\W_]", "", _NUMBER.sub("", name)).casefold()


def _number(name: str) -> tuple[int, ...]:
    return tuple(int(digits) for digits in re.findall("[0-9]{1,9}", name))


def tick_columns(survey: Survey, taken: Columns) -> Columns:
    """The yes-or-no columns that stand for codes, and not for a condition or a speaker."""
    everything = survey.columns(taken)
    ticks = [seen for seen in everything if seen.ticks and (seen.ticked.mean() < 0.98 or survey.rows < 3)]
    ticks = [
        s for s in ticks if s.named(*IDS, "order", "group") < 0.5 or s.change_rate > 0.1 > s.named("speaker", "order")
    ]
    owners = [seen for seen in survey.columns() if seen.named(*IDS, "private") and 1 < seen.distinct < survey.rows / 3]
    owners = [seen for seen in owners if not seen.ticks and not seen.named("speaker")]
    if owners:
        key = survey.key([max(owners, key=lambda seen: seen.named(*IDS)).name])
        ticks = [seen for seen in ticks if not (seen.ticked.any() and seen.distinct > 1 and seen.constant_within(key))]
    if not ticks:
        return ()
    total = np.sum([seen.ticked for seen in ticks], axis=0)
    if (total != 1).any() and len(ticks) > 2 and survey.rows > 20:  # one of them may be a flag such as "correct"
        ticks = [seen for seen in ticks if not (total - seen.ticked == 1).all()]
    if not survey.complete:  # a column of ticks may still be empty in the sample
        ticks = [seen for seen in everything if seen in ticks or (not seen.filled and seen.has_only_ticks())]
    return tuple(seen.name for seen in ticks)


def _ticks_are_codes(survey: Survey, ticks: Columns, others: list[Seen]) -> bool:
    """Two or three flags beside a column of codes are not the codes, nor are a condition and a code of 0 and 1."""
    columns = [survey.by_name[name] for name in ticks]
    if len(ticks) > 3 or _one_tick_each(columns):
        return True
    if any(seen.named("code") >= 0.9 for seen in columns) or sum(not s.named(*IDS, "group") for s in columns) < 2:
        return False
    rival = any(
        1 < seen.distinct < 50 and seen.numbers is None and seen.change_rate > 0.4 and not seen.named(*IDS, "talk")
        for seen in others
    )
    return not rival


def _one_tick_each(columns: list[Seen]) -> bool:
    return bool((np.sum([seen.ticked for seen in columns], axis=0) == 1).all())


def string_column(survey: Survey, taken: Columns) -> str | None:
    written = [seen for seen in survey.columns(taken) if code_separator(seen, len(survey.by_name) == 1) is not None]
    return max(written, key=lambda seen: seen.length).name if written else None


def code_separator(seen: Seen, alone: bool = False) -> str | None:
    """What stands between the codes, if the cells are sequences: they differ, but are made of the same few parts."""
    if not seen.distinct or seen.is_time or seen.named("talk") or seen.distinct < 0.1 * seen.filled:
        return None
    cells = [cell[:2_000] for cell in seen.examples.to_pylist()]
    for separator in _CODE_SEPARATORS:
        split = [[part.strip() for part in (cell.split(separator) if separator else cell)] for cell in cells]
        counts = Counter(part for parts in split for part in parts)
        total = counts.total()
        recurring = sum(len(set(parts)) < len(parts) for parts in split) / len(split)
        if total < 2 * len(cells) or counts[""] > 0.3 * total:
            continue
        if separator == "":
            digits = seen.named("session") > 0 and seen.length >= 8 and seen.distinct > 0.9 * seen.filled
            fits = all(part.isupper() for part in counts) or (digits and set(counts) <= set("123456789"))
            fits = fits and len(counts) < total / 3 and recurring > 0.5
        elif separator in (">", "->", "→"):
            fits = recurring > 0 or alone or seen.distinct > 0.5 * seen.filled
        else:
            fits = len(counts) < total / 2 and recurring > (0.4 if separator == " " else 0.15)
            if separator != " " or alone:  # short sequences need not repeat a code
                expected = seen.named("session") > 0 or (alone and seen.distinct == seen.filled)
                varied = total >= 3 * len(cells) and len(set(map(len, split))) > 2 and len(counts) < total / 5
                fits = fits or varied or (expected and len(counts) <= 0.6 * total and not seen.id_like)
        if fits and (seen.distinct > 0.3 * seen.filled or recurring > 0.5):
            return separator
    return None
