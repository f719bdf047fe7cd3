"""Gait cycles, found from how far apart the legs are in each frame."""

import numpy as np

MIN_STEP = 5  # frames: a brisk walk at 12 frames a second
MAX_CYCLE = 90  # a slow one at 60
MIN_CORRELATION = 0.35


def leg_spread(frames: np.ndarray) -> np.ndarray:
    """The horizontal deviation of the lowest 30 % of each aligned frame, in pixels."""
    _, height, width = frames.shape
    columns = frames[:, int(0.7 * height) :].sum(axis=1, dtype=np.float32)
    columns /= np.maximum(columns.sum(axis=1, keepdims=True), 1)
    x = np.arange(width, dtype=np.float32)
    return np.sqrt(np.maximum(columns @ x**2 - (columns @ x) ** 2, 0))


def cycle_length(frames: np.ndarray) -> float | None:
    """Frames in one cycle of two steps, or None where the walk is not clearly periodic."""
    count = len(frames)
    longest = min(MAX_CYCLE, count * 3 // 5)
    if longest <= MIN_STEP:
        return None
    spread, time = leg_spread(frames), np.arange(count)
    signal = spread - np.polyval(np.polyfit(time, spread, 1), time)
    if signal.std() < 0.017 * frames.shape[1]:  # standing, or walking straight at the camera
        return None
    lags = np.arange(longest + 2)
    correlation = np.correlate(signal, signal, "full")[count - 1 + lags] / (count - lags)
    correlation /= correlation[0]
    peaks = [
        lag
        for lag in range(MIN_STEP, longest + 1)
        if correlation[lag - 1] < correlation[lag] >= max(correlation[lag + 1], MIN_CORRELATION)
    ]
    if not peaks:
        return None
    before, at, after = correlation[peaks[0] - 1 : peaks[0] + 2]
    period = float(peaks[0] + (before - after) / (2 * (before - 2 * at + after)))
    # From the side both steps look alike, and the period is one step. From an oblique view
    # they differ: the period is then the cycle, and the steps show as a strong second harmonic.
    once, twice = (
        np.abs(
            np.exp(2j * np.pi * np.outer(np.linspace(0.95, 1.05, 5), time) * k / period) @ signal
        ).max()
        for k in (1, 2)
    )
    return period if twice > 0.45 * once and period >= 2 * MIN_STEP else 2 * period


def split_cycles(frames: np.ndarray) -> list[np.ndarray]:
    """Cut a walk into whole cycles that cover it evenly; the whole walk if there are none."""
    length = cycle_length(frames)
    if length is None or length >= len(frames):
        return [frames]
    span = round(length)
    starts = np.linspace(0, len(frames) - span, max(1, round(len(frames) / length)))
    return [frames[start : start + span] for start in starts.round().astype(int)]
