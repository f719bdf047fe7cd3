"""Reading 320×240 PNG frames"""

from timing import cost, header, opengait, row

import gaitzoo
from gaitzoo.walks.recipes import InputRecipe


def main() -> None:
    header()
    for people in (4, 40):
        data = gaitzoo.simulate(str(people), people, kinds=["silhouettes"], seed=9)
        frames = 60 * len(data)

        def prepare(origin: str = data.origin) -> None:
            gaitzoo.load_dataset(origin).prepare(InputRecipe(kind="silhouettes"))

        theirs = opengait(0.83e-3 * frames)
        row(f"Reading and aligning {frames:,}", cost(prepare), "OpenGait", theirs)
        row(f"Reopening {frames:,}", cost(prepare, 3), "OpenGait's reading", theirs)
