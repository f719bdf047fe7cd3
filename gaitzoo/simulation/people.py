"""Who a simulated person is: build, posture, way of walking, and clothes.

Lengths are in metres and angles in radians. Means follow adult anthropometry and normal gait.
"""

from dataclasses import dataclass, replace

import numpy as np

DEGREE = np.pi / 180


@dataclass(frozen=True)
class Build:
    """Bones, flesh, head and hair. Widths and depths are halves; limbs have radii."""

    thigh: float
    shank: float
    foot: float
    trunk: float
    neck: float
    upper_arm: float
    forearm: float
    shoulder_width: float
    shoulder_drop: float
    trunk_widths: np.ndarray  # at the hips, waist, chest and shoulders
    trunk_depths: np.ndarray
    trunk_offsets: np.ndarray  # forwards: seat, belly, bust, rounded back
    leg_radii: np.ndarray  # top of the thigh, knee, calf, ankle
    arm_radii: np.ndarray  # shoulder, elbow, wrist
    neck_radius: float
    head: np.ndarray  # depth, width, height
    hair_volume: np.ndarray
    hair_length: float
    ponytail: float


@dataclass(frozen=True)
class Gait:
    """Posture and movement. Pairs are (left, right)."""

    cadence: float  # cycles a second
    lean: float
    side_lean: float
    shoulder_tilt: float
    head_forward: float
    head_pitch: float
    head_roll: float
    leg_gains: np.ndarray  # (side, curve): thigh, knee, foot
    leg_offsets: np.ndarray  # (curve,)
    leg_harmonics: np.ndarray  # (curve, harmonic), complex: the person's own curve shapes
    step_lag: float  # of the right leg, beyond half a cycle
    step_width: float
    knee_bow: float
    toe_out: np.ndarray
    arm_swing: np.ndarray
    arm_offset: float
    arm_lag: float
    arm_spread: np.ndarray
    arm_cross: float
    elbow_bend: np.ndarray
    elbow_swing: float
    twist: float
    sway: float
    pockets: bool


@dataclass(frozen=True)
class Outfit:
    """Clothes, as room added around the body."""

    top: float
    drape: float  # 0 follows the waist, 1 hangs straight
    hem: float  # how far the top reaches below the hips
    flare: float
    sleeves: float
    collar: float
    hood: float
    trousers: np.ndarray  # at the same four places as the leg's radii
    shoes: float
    cap: bool
    colours: np.ndarray  # skin, hair, top, trousers, shoes, bag; BGR


@dataclass(frozen=True)
class Bag:
    kind: str  # back, shoulder or hand
    size: np.ndarray
    side: int
    drop: float


@dataclass(frozen=True)
class Person:
    build: Build
    gait: Gait
    outfit: Outfit


def draw_person(rng: np.random.Generator) -> Person:
    female = bool(rng.random() < 0.45)
    return Person(_draw_build(rng, female), _draw_gait(rng, female), _draw_outfit(rng, female))


def _draw_build(rng: np.random.Generator, female: bool) -> Build:
    def around(mean: float, share: float) -> float:
        return mean * float(np.exp(rng.normal(0, share)))

    def each(means: list[float], share: float) -> np.ndarray:
        return np.array(means) * np.exp(rng.normal(0, share, len(means)))

    height = rng.normal(1.63 if female else 1.75, 0.07)
    fat = rng.gamma(4, 0.5) - 2  # mean 0, deviation 1, with a long heavy tail
    frame = (height / 1.7) ** 0.5 * around(1, 0.025)
    legs, arms = around(1.02 * height, 0.032), around(height, 0.03)
    widths = [0.176, 0.130, 0.142, 0.135] if female else [0.167, 0.142, 0.160, 0.152]
    depths = [0.116, 0.096, 0.114, 0.072] if female else [0.113, 0.104, 0.116, 0.082]
    long_hair = rng.random() < (0.55 if female else 0.06)
    return Build(
        thigh=around(0.240 * legs, 0.02),
        shank=around(0.238 * legs, 0.02),
        foot=around(0.150 * height, 0.04),
        trunk=around(0.300 * height, 0.03),
        neck=around(0.078, 0.17),
        upper_arm=around(0.165 * arms, 0.02),
        forearm=around(0.144 * arms, 0.02),
        shoulder_width=around((0.150 if female else 0.170) * frame * (1 + 0.03 * fat), 0.04),
        shoulder_drop=around(0.066, 0.25),
        trunk_widths=each(widths, 0.035) * frame * (1 + fat * np.array([0.06, 0.11, 0.06, 0.03])),
        trunk_depths=each(depths, 0.05) * frame * (1 + fat * np.array([0.08, 0.15, 0.09, 0.05])),
        trunk_offsets=rng.normal(
            [-0.016, 0.014 + 0.008 * fat, 0.008 + 0.008 * female, -0.012], 0.01
        ),
        leg_radii=each([0.086, 0.054, 0.056, 0.034], 0.04)
        * around(frame, 0.04)
        * (1 + fat * np.array([0.08, 0.06, 0.06, 0.03])),
        arm_radii=each([0.046, 0.040, 0.028], 0.04)
        * around(frame, 0.05)
        * (1 + 0.07 * fat - 0.08 * female),
        neck_radius=around(0.050 if female else 0.058, 0.06) * (1 + 0.04 * fat),
        head=each([0.094, 0.074, 0.112], 0.03) * around(0.97 if female else 1.01, 0.025),
        hair_volume=rng.gamma(2.5, 0.004) * each([1.0, 1.0, 0.8], 0.35),
        hair_length=rng.uniform(0.08, 0.34) if long_hair else 0.0,
        ponytail=rng.uniform(0.02, 0.22)
        if female and not long_hair and rng.random() < 0.6
        else 0.0,
    )


def _draw_gait(rng: np.random.Generator, female: bool) -> Gait:
    def angle(mean: float, deviation: float) -> float:
        return float(rng.normal(mean, deviation) * DEGREE)

    def pair(deviation: float) -> np.ndarray:
        return rng.normal(0, deviation, 2)

    stride = rng.normal(0, 0.09)
    gains = 1 + stride * np.array([1, 0.4, 0.8]) + rng.normal(0, [0.04, 0.07, 0.1])
    harmonics = rng.normal(size=(3, 3)) + 1j * rng.normal(size=(3, 3))
    return Gait(
        cadence=rng.normal(0.95 if female else 0.91, 0.06),
        lean=angle(2, 3),
        side_lean=angle(0, 1),
        shoulder_tilt=angle(0, 2),
        head_forward=rng.normal(0.035, 0.018),
        head_pitch=angle(5, 7),
        head_roll=angle(0, 2.5),
        leg_gains=gains * (1 + rng.normal(0, 0.025, (2, 3))),
        leg_offsets=rng.normal([0, -1.5, 0], [2, 3, 1.5]) * DEGREE,
        leg_harmonics=harmonics * np.outer([1.0, 2.0, 2.0], [1, 0.7, 0.4]) * DEGREE,
        step_lag=rng.normal(0, 0.008),
        step_width=rng.normal(0.054 if female else 0.068, 0.02),
        knee_bow=rng.normal(-0.004 if female else 0.006, 0.011),
        toe_out=angle(6 if female else 10, 6) + pair(2.5) * DEGREE,
        arm_swing=12 * DEGREE * np.exp(rng.normal(0, 0.38) + pair(0.22)),
        arm_offset=angle(-5, 4),
        arm_lag=rng.normal(0, 0.03),
        arm_spread=angle(9, 3) + pair(1.2) * DEGREE,
        arm_cross=rng.normal(0.15, 0.2),
        elbow_bend=abs(angle(19, 7)) + pair(3) * DEGREE,
        elbow_swing=rng.uniform(0.2, 1.0),
        twist=abs(angle(4.5, 2)),
        sway=abs(angle(1.3, 0.8)),
        pockets=bool(rng.random() < 0.07),
    )


def _draw_outfit(rng: np.random.Generator, female: bool) -> Outfit:
    room = rng.gamma(2, 0.007)
    legs = rng.gamma(2, 0.007)
    skirt = female and rng.random() < 0.2
    shorts = rng.random() < 0.12
    cut = [0.4, 1.3, 0, 0] if shorts else [0.35, 1, 0.8, rng.uniform(0.3, 1.8)]
    return Outfit(
        top=room,
        drape=rng.uniform(0.2, 1),
        hem=rng.uniform(0.2, 0.65) if skirt else rng.uniform(-0.04, 0.14),
        flare=rng.uniform(0, 0.06) if skirt else 0.0,
        sleeves=room * rng.uniform(0, 0.9),
        collar=rng.uniform(0, 0.025) * (rng.random() < 0.4),
        hood=rng.uniform(0.04, 0.08) * (rng.random() < 0.15),
        trousers=legs * np.array(cut) * (not skirt),
        shoes=rng.uniform(0.03, 0.046),
        cap=bool(rng.random() < 0.04),
        colours=np.vstack(
            [rng.uniform(0.4, 1) * np.array([170, 190, 235]), rng.uniform(10, 220, (5, 3))]
        ),
    )


def in_other_clothes(person: Person, rng: np.random.Generator) -> Person:
    """The person under a jacket or a coat, or in another outfit altogether."""
    if rng.random() < 0.25:
        return replace(person, outfit=_draw_outfit(rng, female=person.outfit.flare > 0))
    room = person.outfit.top + rng.uniform(0.006, 0.032)
    long = rng.random() < 0.3
    coat = replace(
        person.outfit,
        top=room,
        drape=rng.uniform(0.7, 1),
        hem=max(person.outfit.hem, rng.uniform(0.2, 0.5) if long else rng.uniform(0.02, 0.18)),
        sleeves=room * rng.uniform(0.5, 0.8),
        collar=rng.uniform(0, 0.035),
        hood=rng.uniform(0.04, 0.09) * (rng.random() < 0.35),
    )
    return replace(person, outfit=coat)


def draw_bag(rng: np.random.Generator) -> Bag:
    kind = str(rng.choice(["back", "shoulder", "hand"], p=[0.55, 0.27, 0.18]))
    size = np.array([0.09, 0.145, 0.2] if kind == "back" else [0.16, 0.06, 0.14])
    return Bag(
        kind, size * rng.uniform(0.7, 1.25, 3), int(rng.integers(2)), rng.uniform(-0.07, 0.07)
    )


def on_this_walk(person: Person, rng: np.random.Generator, pace: float) -> Person:
    """Nobody walks the same way twice. `pace` is the speed as a share of the usual one."""
    gait = person.gait
    pace *= rng.normal(1, 0.06)
    varied = replace(
        gait,
        cadence=gait.cadence * pace**0.5,
        lean=gait.lean + (rng.normal(0, 1.1) + 4 * (pace - 1)) * DEGREE,
        head_forward=gait.head_forward + rng.normal(0, 0.005),
        head_pitch=gait.head_pitch + rng.normal(0, 6.5) * DEGREE,
        head_roll=gait.head_roll + rng.normal(0, 1.5) * DEGREE,
        leg_gains=gait.leg_gains * pace ** np.array([0.6, 0.25, 0.5]) * rng.normal(1, 0.03, (2, 3)),
        leg_offsets=gait.leg_offsets + rng.normal(0, [0.8, 1.2, 0.8]) * DEGREE,
        step_width=gait.step_width + rng.normal(0, 0.008),
        arm_swing=gait.arm_swing * pace**1.5 * np.exp(rng.normal(0, 0.22) + rng.normal(0, 0.15, 2)),
        arm_spread=gait.arm_spread + rng.normal(0, 0.7, 2) * DEGREE,
        elbow_bend=gait.elbow_bend + (rng.normal(0, 4, 2) + 15 * (pace - 1)) * DEGREE,
        pockets=gait.pockets != (rng.random() < (0.25 if gait.pockets else 0.03)),
    )
    return replace(person, gait=varied)
