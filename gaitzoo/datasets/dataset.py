"""A dataset: labelled walks, from a folder, an archive or a listing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gaitzoo.datasets.archives import archive_stem
from gaitzoo.datasets.expanded import apply_mark
from gaitzoo.datasets.layouts import FOLDERS, label_walks
from gaitzoo.datasets.prepared import Prepared, prepare
from gaitzoo.datasets.scan import scan
from gaitzoo.datasets.tables import TABLES, is_pose_table, read_listing
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath, natural_key
from gaitzoo.support.progress import log
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.walk import Walk


@dataclass(frozen=True)
class Dataset:
    """Walks with a subject and, where known, a condition and a view. No frame is read yet."""

    origin: str
    layout: str
    walks: list[Walk] = field(repr=False)
    skipped: dict[str, str] = field(default_factory=dict, repr=False)  # path: reason
    simulated: bool = False

    def __len__(self) -> int:
        return len(self.walks)

    def __iter__(self) -> Iterator[Walk]:
        return iter(self.walks)

    @property
    def subjects(self) -> list[str]:
        """The people's names. A classifier's outputs are in this order."""
        return sorted({walk.subject for walk in self.walks}, key=natural_key)

    @property
    def label(self) -> str:
        """What scores on this data are labelled with."""
        people = "simulated people" if self.simulated else "people"
        return f"{Path(self.origin).name} ({len(self.subjects):,} {people}, {len(self):,} walks)"

    def originals(self) -> list[Walk]:
        """The walks that no GAN made."""
        return [walk for walk in self.walks if not walk.generated_from]

    def counts(self) -> dict[str, Any]:
        def tally(values: Iterator[str | None]) -> dict[str, int]:
            counted = Counter(value for value in values if value)
            return {value: counted[value] for value in sorted(counted, key=natural_key)}

        return {
            "layout": self.layout,
            "simulated": self.simulated,
            "people": len(self.subjects),
            "walks": len(self),
            "generated": len(self) - len(self.originals()),
            "kinds": tally(kind for walk in self for kind in walk.sources),
            "conditions": tally(walk.condition for walk in self),
            "views": tally(walk.view for walk in self),
            "subjects": tally(walk.subject for walk in self),
        }

    def prepare(self, recipe: InputRecipe) -> Prepared:
        """The usable walks as a model's inputs, with one warning about all that was skipped."""
        # A generated view's keypoints are its source's, and alone would only repeat them.
        walks = self.originals() if recipe.kind == "keypoints" else self.walks
        prepared = prepare(walks, recipe, self.origin)
        if not len(prepared):
            name, reason = next(iter(prepared.skipped.items()))
            raise GaitzooError(f"No walk in {self.origin} can be used. {name}: {reason}.")
        summary = replace(prepared, skipped=prepared.skipped | self.skipped).summary()
        if summary and recipe.clip is None:
            log.warning(summary)
        return prepared


def read_dataset(path: StrPath, layout: str | None = None) -> Dataset:
    root = Path(path).expanduser().resolve()
    if not root.exists():
        raise GaitzooError(
            f"{path} does not exist. Name a dataset's folder, archive or CSV listing."
        )
    simulated = False
    if root.suffix.lower() in TABLES and root.is_file() and not is_pose_table(root):
        if layout not in (None, "listing"):
            raise GaitzooError(f"{path} is a listing, which has no layout. Leave the layout out.")
        layout, (walks, skipped) = "listing", read_listing(root)
    else:
        result = scan(root)
        walks, skipped, simulated = [], result.skipped, result.simulated
        if result.found:
            layout, walks, misfits = label_walks(
                result.found,
                archive_stem(root.name) or root.name,
                FOLDERS if result.marks else layout,
            )
            skipped |= misfits
            for prefix, mark in result.marks.items():
                layout, walks = apply_mark(mark, prefix, walks)
    if not walks or layout is None:
        first = next((f" {name}: {reason.rstrip('.')}." for name, reason in skipped.items()), "")
        raise GaitzooError(
            f"No walks were found in {path}.{first} Lay them out as person/walk/frames.png, "
            "or list them in a CSV with the columns path and subject."
        )
    return Dataset(str(root), layout, walks, skipped, simulated)
