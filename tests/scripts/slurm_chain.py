"""Runs tools/weft.sbatch on a Slurm of its own, with one node on the loopback interface.

Needs root, and Debian's slurmctld, slurmd and slurm-client.
"""

import contextlib
import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from jobs import make_box, results, wait_until
from launch import BUILD, MANY_RANKS, ROOT, succeed

CONFIGURATION = """ClusterName=weft
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes={host} Default=YES State=UP
"""
SHORT_STEPS = ("--set", "MaxSizeTimestep=0.002")


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def own_slurm(folder: Path) -> Iterator[None]:
    host = socket.gethostname()
    # The daemons listen on this address, and ask for no credentials.
    if not ipaddress.ip_address(socket.gethostbyname(host)).is_loopback:
        sys.exit(f"{host} must resolve to a loopback address")
    (folder / "spool").mkdir(parents=True)
    ports = (free_port(), free_port())
    text = CONFIGURATION.format(host=host.split(".")[0], ports=ports, folder=folder)
    (folder / "slurm.conf").write_text(text)
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    daemons = [
        subprocess.Popen([name, "-D"], stderr=subprocess.DEVNULL)
        for name in ("slurmctld", "slurmd")
    ]
    try:
        wait_until(lambda: output_of("sinfo", "--noheader", "--format=%T") == "idle", 30)
        yield
    finally:
        output_of("scancel", "--name=weft")
        for daemon in daemons:
            daemon.terminate()
            daemon.wait()


def submit(folder: Path, *options: str) -> tuple[str, Path]:
    log = folder / "slurm.log"
    log.write_text("")
    slurm = ["--parsable", "--ntasks=2", "--time=20", f"--chdir={folder}", f"--output={log}"]
    job = output_of("sbatch", *slurm, str(ROOT / "tools/weft.sbatch"), "box.gadget", *options)
    wait_until(lambda: "Evolving" in log.read_text() or state_of(job) == "FAILED")
    return job, log


def state_of(job: str) -> str:
    return output_of("squeue", "--noheader", "--states=all", "--jobs", job, "--format=%T")


def final_state(job: str) -> str:
    deadline = time.monotonic() + 600
    while (state := state_of(job)) not in ("COMPLETED", "FAILED"):
        assert time.monotonic() < deadline, f"the job is still {state}"
        time.sleep(0.5)
    return state


def main() -> None:
    os.environ.update(MANY_RANKS, WEFT=str(BUILD / "weft"), WEFT_LAUNCHER="srun --mpi=pmix")
    with tempfile.TemporaryDirectory() as scratch, own_slurm(Path(scratch) / "slurm"):
        folder = make_box(Path(scratch) / "run")
        start = time.monotonic()
        succeed("weft", "run", "box.gadget", *SHORT_STEPS, ranks=2, folder=folder)
        limit = (time.monotonic() - start) / 3
        expected = results(folder / "output")
        shutil.rmtree(folder / "output")

        # The first job gets Slurm's warning at once; the others stop by their own clock.
        job, log = submit(folder, *SHORT_STEPS, "--set", f"TimeLimitCPU={limit}")
        output_of("scancel", "--batch", "--signal=USR1", job)
        assert final_state(job) == "COMPLETED", log.read_text()
        stops = [line for line in log.read_text().splitlines() if line.startswith("Stopped by")]
        assert "signal" in stops[0], stops
        assert "time limit" in stops[1], stops
        assert results(folder / "output") == expected
        print(f"A chain of {len(stops) + 1} jobs ended as the unbroken run did", flush=True)

        (folder / "output/stop").touch()
        job, log = submit(folder, *SHORT_STEPS, "--set", "TimeMax=1")
        assert final_state(job) == "FAILED"
        assert log.read_text().count("Evolving") == 1
        print("The stop file ended a chain")


if __name__ == "__main__":
    main()
