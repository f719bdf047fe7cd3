"""Commands about the zoo itself."""

from pathlib import Path
from typing import Annotated

import typer

import gaitzoo
from gaitzoo.cli import shared

app = typer.Typer()


@app.command()
def models(
    name: Annotated[str | None, typer.Argument(help="Show this model's card.")] = None,
    as_json: shared.Json = False,
) -> None:
    """List the zoo, or show one model's card."""
    from gaitzoo.reports.cards import card_blocks, zoo_table

    if name is None:
        cards = [gaitzoo.model_card(each) for each in gaitzoo.list_models()]
        shared.show(as_json, cards, zoo_table(cards))
    else:
        card = gaitzoo.model_card(name)
        shared.show(as_json, card, *card_blocks(card))


@app.command()
def fetch(
    name: Annotated[
        str, typer.Argument(help="vgg16, inception_v3, or blazepose for videos.")
    ] = "vgg16",
    file: Annotated[
        Path | None, typer.Option(help="Take it from this copy of its file, wheel or folder.")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Cache a downloaded model, so that what needs it works offline."""
    gaitzoo.fetch(name, file)
    shared.show(as_json, {"cached": name}, f"{name} is cached and verified.")


@app.command()
def pretrain(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A zoo name.")],
    out: shared.Out,
    start: Annotated[
        str | None, typer.Option(help="Go on from pretrained, or from a checkpoint.")
    ] = None,
    people: Annotated[int | None, typer.Option(help="How many people to simulate.")] = None,
    epochs: shared.Epochs = None,
    changes: shared.Set = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Make a model's shipped weights again, from simulated people."""
    settings = shared.settings(changes, epochs=epochs)
    results = gaitzoo.pretrain(
        model, out, start=start, people=people, overwrite=overwrite, **settings
    )
    accuracy = results["validation"]["accuracy"]
    shared.show(
        as_json,
        results,
        f"Accuracy on simulated validation people: {accuracy:.1f} %.",
        f"Weights: {out}",
    )
