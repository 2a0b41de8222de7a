"""Kills runs at random moments, and compares what they end with to the unbroken run.

usage: python3 tests/scripts/kills.py KILLS [RANKS ...]
"""

import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from jobs import Job, make_box, results

SHORT = ("--set", "TimeMax=0.07", "--set", "OutputList=0.055,0.06,0.065")


def kill_and_resume(folder: Path, ranks: int, kills: int, seed: int) -> int:
    """Returns how many runs that took. Every other run checkpoints at each step."""
    chance = random.Random(seed)
    output = folder / "output"
    expected = None
    seconds = {}
    for interval in ("3600", "1e-9"):
        shutil.rmtree(output, ignore_errors=True)
        with Job(folder, *SHORT, "--set", f"AutoSnapshotTime={interval}", ranks=ranks) as job:
            job.wait_for("Weft on")
            start = time.monotonic()
            job.wait_for("Peak memory")
            seconds[interval] = time.monotonic() - start
            assert job.status() == 0, job.log()
        expected = expected or results(output)
        assert results(output) == expected

    runs = 0
    while kills > 0:
        runs += 1
        interval = list(seconds)[runs % 2]
        shutil.rmtree(output)
        # Without checkpoints a job has to last to the end, so the kills of a run are limited.
        for left in range(8, -1, -1):
            with Job(folder, *SHORT, "--set", f"AutoSnapshotTime={interval}", ranks=ranks) as job:
                job.wait_for("Weft on")
                if left > 0 and kills > 0:
                    time.sleep(chance.uniform(0, seconds[interval]) * chance.choice([0.2, 1]))
                    victims = job.rank_ids()
                    if victims and "Peak memory" not in job.log():
                        job.kill(chance.choice([victims, [chance.choice(victims)]]))
                status = job.status()
            if status == 0:
                break
            assert status in (-9, 137), job.log()
            assert "Passing over" not in job.log()
            kills -= 1
        differences = results(output).items() ^ expected.items()
        assert not differences, f"run {runs} on {ranks} ranks: {differences}"
    return runs


def main() -> None:
    rank_counts = [int(word) for word in sys.argv[2:]] or [1, 2, 3, 4]
    kills = -(-int(sys.argv[1]) // len(rank_counts))
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_box(Path(scratch))
        for ranks in rank_counts:
            runs = kill_and_resume(folder, ranks, kills, seed=ranks)
            print(
                f"{ranks} ranks: {kills} kills in {runs} runs, all as the unbroken one", flush=True
            )


if __name__ == "__main__":
    main()
