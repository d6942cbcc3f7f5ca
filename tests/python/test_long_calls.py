"""Threads, Ctrl-C and progress. The endless calls here end only if what is tested works."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable

import numpy as np
import pytest

import frazil

BALL = {"shape": "sphere", "radius": 1, "material": "ice"}
SCENE = frazil.Scene({"environment": {"radiance": 1}, "objects": [BALL]})
# Every ray passes through the box of every sphere, and hits none.
TANGLE = frazil.Bvh(spheres=np.tile([0, 0, 0, 1], (20_000, 1)))
GRAZING = np.broadcast_to([0.9, 0.9, -5], (10**8, 3))

ENDLESS: dict[str, Callable[[frazil.Progress], object]] = {
    "render": lambda progress: SCENE.render((64, 64), 2**24, progress=progress),
    "rays": lambda progress: TANGLE.occluded(GRAZING, [0, 0, 1], progress=progress),
    "points": lambda progress: TANGLE.contains(np.broadcast_to(0.0, (10**8, 3)), progress=progress),
}


class Enough(Exception):
    pass


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS.keys())
def test_ctrl_c_from_another_thread_stops_the_work(
    call: Callable[[frazil.Progress], object],
) -> None:
    """The other thread can run only because the GIL is released."""
    started = threading.Event()

    def press() -> None:
        started.wait()
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        call(lambda *_: started.set())
    signal.signal(signal.SIGINT, previous)
    assert SCENE.render((2, 2), 1).spp == 1


def test_a_stopped_render_keeps_its_finished_passes() -> None:
    passes = []

    def show(image: frazil.Image) -> None:
        assert threading.current_thread() is threading.main_thread()
        passes.append(image.spp)
        if len(passes) == 3:
            raise Enough

    with pytest.raises(Enough):
        SCENE.render((8, 8), 2**24, on_pass=show)
    kept = SCENE.interrupted
    assert passes[0] < passes[1] < passes[2] and kept is not None and kept.spp >= passes[2]
    assert np.array_equal(kept, SCENE.render((8, 8), kept.spp))


def test_a_time_limit_ends_a_render() -> None:
    assert SCENE.render((8, 8), time=0).spp == 1


@pytest.mark.parametrize(("is_terminal", "start"), [(True, "\r["), (False, "")])
def test_long_work_shows_its_progress(
    monkeypatch: pytest.MonkeyPatch, is_terminal: bool, start: str
) -> None:
    class Screen:
        def isatty(self) -> bool:
            return is_terminal

        def write(self, text: str) -> None:
            if text.strip():
                raise Enough(text)

        def flush(self) -> None:
            pass

    monkeypatch.setattr(sys, "stderr", Screen())
    with pytest.raises(Enough, match="querying the BVH") as shown:
        ENDLESS["rays"](True)
    assert str(shown.value).startswith(start or "querying")


def brightness() -> float:
    return float(SCENE.render((4, 4), 2).rgb.mean())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own() -> None:
    expected = brightness()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(brightness).get(timeout=60) == expected
