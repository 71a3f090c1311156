"""All that is known of one bearing's place: the snapshots that are present, after the archived ones that are older.

So a corrected file wins over what was archived, and a life that is cut short never sees its archived future.
"""

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Span
from bearing_core.extractors.extractor import Extractor
from bearing_core.lives.plans import LifePlan
from bearing_core.lives.rows import SEGMENTED, file_rows, table_rows
from bearing_core.store.histories import Archive
from bearing_core.store.layout import Store

# These shift as an export rolls on, though the snapshot is the same.
PLACED = ["snapshot", "age_seconds", "source"]


class Record:
    """Reads the archive and whatever is new. It changes nothing until `save`."""

    def __init__(self, store: Store, plan: LifePlan, *, run_id: str) -> None:
        self.plan, self.archive = plan, Archive(store.at(plan.archive))
        self._archived = self.archive.read("rows")
        present = table_rows(plan.trend) if plan.trend else file_rows(store, plan, self._archived, run_id=run_id)
        self._present, self._new_segments = present
        self.rows = self._present
        if (older := self._older()) is not None and len(older):
            joined = pd.concat([older, self._present], ignore_index=True) if len(self._present) else older
            self.rows = _renumbered(joined.reset_index(drop=True), plan.bearing.span)

    def _older(self) -> pd.DataFrame | None:
        archived, present, span = self._archived, self._present, self.plan.bearing.span
        if archived is None:
            return None
        keys = archived["key"].to_numpy()
        wanted = (keys >= span.since) & (keys <= span.until)
        if len(present):
            # Numbers and times are not comparable, should a description change from one to the other.
            wanted &= (keys < present["key"].iloc[0]) & (
                (keys > Span.LEAST_TIME) == (present["key"].iloc[0] > Span.LEAST_TIME)
            )
        return archived[wanted]

    def segments(self, extractor: Extractor, since: float) -> pd.DataFrame:
        """The segments of the good rows from the key `since` on, with their keys."""
        new = self._new_segments[extractor.name]
        good = self.rows["key"][(self.rows["problem"] == "") & (self.rows["key"] >= since)]
        lacking = good[~good.isin(new["key"])]
        archived = self.archive.read(extractor.name, lacking.iloc[0]) if len(lacking) else None
        new = new if len(new) == 0 or new["key"].iloc[0] >= since else new[new["key"] >= since]
        if archived is None:
            return new
        both = pd.concat([archived[archived["key"].isin(lacking)], new], ignore_index=True)
        return both.sort_values("key", kind="stable", ignore_index=True)

    def save(self) -> None:
        """Archive what is new or has changed. Archived rows that are newer than any present one are kept."""
        low = self._first_change()
        if low is None:
            return
        high = self._present["key"].iloc[-1]
        # The segments go first: a row is what says that they are there.
        for extractor in SEGMENTED if self._new_segments else ():
            self.archive.write(extractor.name, self.segments(extractor, low), low, high)
        self.archive.write("rows", self.rows[self.rows["key"] >= low], low, high)

    def _first_change(self) -> float | None:
        present, archived = self._present, self._archived
        if len(present) == 0:
            return None
        keys = present["key"].to_numpy()
        if archived is None or not present.columns.isin(archived.columns).all():
            return keys[0]
        archived = archived[archived["key"].between(keys[0], keys[-1])]
        count = min(len(present), len(archived))
        differs = np.zeros(count + 1, bool)
        differs[count] = len(present) != len(archived)
        for name in present.columns.drop([*PLACED, "time"], errors="ignore"):
            now, then = present[name].array[:count], archived[name].array[:count]
            differs[:count] |= np.asarray(now != then, bool) & ~(now.isna() & then.isna())
        if not differs.any():
            return None
        row = int(differs.argmax())
        return min([*keys[row : row + 1], *archived["key"].to_numpy()[row : row + 1]])


def _renumbered(rows: pd.DataFrame, span: Span) -> pd.DataFrame:
    """The numbers and ages that the rows would have if all had been read together."""
    keys, is_timed = rows["key"].to_numpy(), rows["key"].iloc[0] > Span.LEAST_TIME
    if not np.array_equal(keys, rows["snapshot"]):
        rows = rows.assign(snapshot=np.cumsum(np.append(1, np.diff(keys) > 0)))
    if not is_timed and span.interval_seconds is None:
        return rows
    origin = keys[0] if np.isinf(span.since) or span.initial_age_seconds else span.since
    elapsed = (keys - origin) / 1e6 if is_timed else (keys - origin) * (span.interval_seconds or 0)
    return rows.assign(age_seconds=span.initial_age_seconds + elapsed)
