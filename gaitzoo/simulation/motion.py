"""Where the joints are at each moment. Axes: x forwards, y to the left, z up."""

from dataclasses import dataclass

import numpy as np

from gaitzoo.simulation.people import DEGREE, Bag, Person

# Normal gait in degrees, at each tenth of the cycle from heel strike.
_CURVES = DEGREE * np.array(
    [
        [22, 20, 11, 1, -8, -16, -12, 6, 20, 24],  # thigh, from the vertical
        [4, 16, 15, 8, 5, 11, 36, 61, 52, 18],  # knee flexion
        [20, 2, 0, -1, -5, -18, -55, -54, -24, 6],  # foot, toes up
    ]
)
_SPECTRA = np.fft.rfft(_CURVES)[:, :5] / 10 * [1, 2, 2, 2, 2]
SIDES = np.array([1.0, -1.0])  # left, right
ANKLE_HEIGHT = 0.075


@dataclass(frozen=True)
class Pose:
    """Joints as (frames, 3), or (frames, side, 3) where there are two."""

    pelvis: np.ndarray
    neck: np.ndarray
    head: np.ndarray
    face: np.ndarray  # the direction in which the head looks
    shoulder: np.ndarray
    elbow: np.ndarray
    wrist: np.ndarray
    hip: np.ndarray
    knee: np.ndarray
    ankle: np.ndarray
    heel: np.ndarray
    toe: np.ndarray


def vector(x: np.ndarray | float, y: np.ndarray | float, z: np.ndarray | float) -> np.ndarray:
    result = np.empty((*np.broadcast(x, y, z).shape, 3))
    result[..., 0], result[..., 1], result[..., 2] = x, y, z
    return result


def _hanging(forwards: np.ndarray, outwards: np.ndarray) -> np.ndarray:
    """The direction of a limb that hangs down, swung forwards and away from the body."""
    level = np.cos(outwards)
    return vector(np.sin(forwards) * level, SIDES * np.sin(outwards), -np.cos(forwards) * level)


def speed(person: Person) -> float:
    """Metres a second."""
    legs = person.build.thigh + person.build.shank
    return float(1.65 * legs * person.gait.leg_gains[:, 0].mean() * person.gait.cadence)


def pose_at(person: Person, cycles: np.ndarray, bag: Bag | None = None) -> Pose:
    """The person's pose after each of these numbers of cycles, walking on the spot."""
    build, gait = person.build, person.gait
    phase = 2 * np.pi * (cycles[:, None] + [0, 0.5 + gait.step_lag])
    spectra = _SPECTRA.copy()
    spectra[:, 1:4] += gait.leg_harmonics
    curves = (np.exp(1j * phase[..., None] * np.arange(5)) @ spectra.T).real
    thigh, knee, foot = np.moveaxis(curves * gait.leg_gains + gait.leg_offsets, -1, 0)
    step, sway = np.cos(phase[:, :1]), gait.sway * np.sin(phase[:, :1])

    # The legs, from a pelvis at the origin; the ground is found afterwards.
    hip_width = 0.5 * build.trunk_widths[0]
    inwards = (gait.step_width - hip_width - SIDES * sway) / (build.thigh + build.shank)
    circling = 0.03 * np.maximum(-np.sin(phase - 0.4), 0)  # the swinging foot passes the other
    bow = gait.knee_bow / build.thigh
    hips = vector(SIDES * hip_width * gait.twist * step, SIDES * hip_width, 0)
    knees = hips + build.thigh * _hanging(thigh, inwards + bow)
    ankles = knees + build.shank * _hanging(thigh - np.maximum(knee, 0), inwards - bow + circling)
    along = vector(np.cos(foot) * np.cos(gait.toe_out), SIDES * np.sin(gait.toe_out), np.sin(foot))
    sole = ankles + (ANKLE_HEIGHT - 0.035) * vector(np.sin(foot), 0, -np.cos(foot))
    heels, toes = sole - 0.12 * build.foot * along, sole + 0.64 * build.foot * along
    lowest = np.minimum(heels[..., 2], toes[..., 2]).min(axis=1)
    pelvis = vector(0, 0.8 * sway[:, 0], 0.035 - lowest)

    lean = (
        gait.lean + 0.012 * np.cos(2 * phase[:, 0]) + (0.035 if bag and bag.kind == "back" else 0)
    )
    neck = pelvis + build.trunk * vector(
        np.sin(lean), gait.side_lean + 0.6 * sway[:, 0], np.cos(lean)
    )
    rise = build.neck + 0.75 * build.head[2]
    head = neck + vector(
        gait.head_forward + 0.07 * gait.head_pitch,
        rise * gait.head_roll,
        rise - 0.25 * gait.head_forward - 0.04 * abs(gait.head_pitch),
    )

    swing, bend, spread = gait.arm_swing.copy(), gait.elbow_bend.copy(), gait.arm_spread.copy()
    offset, cross = gait.arm_offset, gait.arm_cross
    spread += 1.5 * person.outfit.top + max(build.trunk_widths[0] - build.shoulder_width, 0)
    if gait.pockets:
        swing, bend, spread, offset, cross = 0.12 * swing, bend + 0.6, spread + 0.1, -0.3, 1.6
    if bag and bag.kind != "back":
        swing[bag.side] *= 0.35
    arm = -np.cos(phase + 2 * np.pi * gait.arm_lag) * swing
    lower = offset + arm + bend + gait.elbow_swing * np.maximum(arm, -0.3 * swing)
    shoulders = neck[:, None] + vector(
        -SIDES * build.shoulder_width * gait.twist * step,
        SIDES * build.shoulder_width,
        SIDES * build.shoulder_width * gait.shoulder_tilt - build.shoulder_drop,
    )
    elbows = shoulders + build.upper_arm * _hanging(offset + arm, spread)
    wrists = elbows + build.forearm * _hanging(lower, 0.6 * spread - 0.5 * cross * lower)
    face = vector(np.cos(gait.head_pitch), 0, -np.sin(gait.head_pitch))
    legs = (joint + pelvis[:, None] for joint in (hips, knees, ankles, heels, toes))
    return Pose(pelvis, neck, head, face, shoulders, elbows, wrists, *legs)


def keypoints(person: Person, pose: Pose) -> np.ndarray:
    """OpenPose's 18 joints in space: (frames, 18, 3)."""
    depth, width, _ = person.build.head
    head = pose.head[:, None]
    eyes = head + 0.85 * depth * pose.face + vector(0, SIDES * 0.032, 0.01)
    ears = head + vector(0, SIDES * width, -0.01)
    nose = pose.head + 1.05 * depth * pose.face - [0, 0, 0.025]
    joints = [nose, pose.shoulder.mean(axis=1)]
    for limb in ((pose.shoulder, pose.elbow, pose.wrist), (pose.hip, pose.knee, pose.ankle)):
        joints += [joint[:, side] for side in (1, 0) for joint in limb]
    return np.stack([*joints, eyes[:, 1], eyes[:, 0], ears[:, 1], ears[:, 0]], axis=1)
