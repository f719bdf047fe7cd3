"""Model cards as tables."""

from typing import Any

from gaitzoo.reports.tables import Table, number


def _summary(card: dict[str, Any]) -> str:
    return card["summary"] + (" (widths reconstructed)" if card.get("reconstructed") else "")


def input_name(card: dict[str, Any]) -> str:
    kind = card.get("input", {}).get("kind", "")
    return {"phases": "silhouettes", "both": "silhouettes and keypoints"}.get(kind, kind)


def zoo_table(cards: list[dict[str, Any]]) -> Table:
    rows = [
        [
            card["name"],
            input_name(card),
            f"{card['weights']['bytes'] / 2**20:.2f}" if card["weights"] else "",
            _summary(card),
        ]
        for card in cards
    ]
    return Table("", ["Model", "Input", "MiB", "What it is"], rows)


def card_blocks(card: dict[str, Any]) -> list[str | Table]:
    blocks: list[str | Table] = [f"{card['name']}: {_summary(card)}"]
    if "input" in card:
        blocks += [f"Source: {card['citation']}", f"Recipes: {', '.join(card['recipes'])}"]
    if weights := card["weights"]:
        blocks += [
            f"Input: {weights['input']}; output: {weights['output']}",
            f"Weights: {weights['ships']}; {weights['parameters']:,} parameters, "
            f"{weights['bytes'] / 2**20:.1f} MiB; licence {weights['licence']}",
            f"Trained on: {weights['training_data']}",
            f"Made by: {weights['command']}",
            f"SHA-256: {weights['sha256']}",
            Table(
                "Rank-1 % on real development data, on which designs were chosen",
                [
                    "Data",
                    "Protocol",
                    "Probes",
                    "Views",
                    "Pretrained",
                    weights["baseline"].capitalize(),
                ],
                [
                    [
                        *(score[key] for key in ("data", "protocol", "probes", "views")),
                        number(score["rank1"]),
                        number(score["baseline_rank1"]),
                    ]
                    for score in weights["scores"]
                ],
            ),
        ]
    return blocks
