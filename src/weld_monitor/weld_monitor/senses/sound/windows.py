"""From chunks to windows, ten a second: the one path that listening and learning share."""

from collections.abc import Iterator
from dataclasses import dataclass

from weld_monitor.samples import Sound
from weld_monitor.senses.sound.arc import ArcDetector
from weld_monitor.senses.sound.blocks import Block, BlockCutter
from weld_monitor.senses.sound.features import CONTEXT_BLOCKS, Analyser, Features

MOST_CLIPPED = 0.05
_DROPOUT_BLOCKS = 3  # through which the arc is taken to be as it was


@dataclass(frozen=True, slots=True)
class Window:
    """`features` is None where the block has a fault. `steady` windows hold nothing but arc."""

    block: Block
    features: Features | None
    arc_on: bool
    steady: bool = False


class WindowStream:
    def __init__(self, channel: int | None = None) -> None:
        self._cutter, self._analyser, self._arc = BlockCutter(channel), Analyser(), ArcDetector()
        self._steady_blocks = self._faulty_blocks = 0

    def push(self, sound: Sound, arc_on: bool | None = None) -> Iterator[Window]:
        """`arc_on`, where it is known from elsewhere, overrides what is heard."""
        for block in self._cutter.cut(sound):
            if block.fault:
                self._steady_blocks = 0
                self._faulty_blocks += 1
                if self._faulty_blocks > _DROPOUT_BLOCKS:
                    self._arc = ArcDetector()
                yield Window(block, None, self._arc.on if arc_on is None else arc_on)
                continue
            self._faulty_blocks = 0
            features = self._analyser.analyse(block)
            self._arc.update(features, block.pinned)
            on = self._arc.on if arc_on is None else arc_on
            self._steady_blocks = self._steady_blocks + 1 if on else 0
            fading = arc_on is None and self._arc.fading
            steady = self._steady_blocks >= CONTEXT_BLOCKS and not fading
            yield Window(block, features, on, steady and block.clipped <= MOST_CLIPPED)
