"""An agent on each of the cluster's CPUs: proven before it works, and replaced when it is lost."""

import queue
import shlex
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from ingest.cluster.connection import WHERE, last_line
from ingest.cluster.node import Agent, Terms
from ingest.parsing import english
from warehouse.errors import ExplainedError, StoppedError, UserError

_ATTEMPTS = 3
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_OF_PATIENCE = 120
# Ray would kill an agent's children before they had ended their own, and removed their folders.
_RUNTIME: dict[str, object] = {"env_vars": {"RAY_kill_child_processes_on_worker_exit": "false"}}
if " " in sys.executable:  # Ray hands the interpreter's path to a shell without quoting it.
    _RUNTIME["py_executable"] = shlex.quote(sys.executable)
_OPTIONS = {"num_cpus": 1, "scheduling_strategy": "SPREAD", "runtime_env": _RUNTIME}

Handle = Any


class Agents:
    """Use while the cluster is joined. Ray ends them when it is left."""

    def __init__(self, terms: Terms, cpus: int | None) -> None:
        self._terms = terms
        self._free_cpus = int(ray.available_resources().get("CPU", 0))
        self.size = cpus or max(1, int(ray.cluster_resources().get("CPU", 0)))
        self._remote: Any = ray.remote(Agent)
        self._recruiting, self._calling = (ThreadPoolExecutor(self.size) for _ in range(2))
        self._with_a_cpu: set[Handle] = set()
        self._proven: set[Handle] = set()
        self._idle: queue.SimpleQueue[Handle] = queue.SimpleQueue()
        self._last_change = time.monotonic()
        self._end: ExplainedError | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        """Wait for every free CPU, so that a node which is unfit is found before any work."""
        for _ in range(self.size):
            self._recruiting.submit(self._recruit)
        while len(self._proven) < max(1, min(self.size, self._free_cpus)):
            self._raise_if_hopeless()
            if self._has_waited_long() and len(self._with_a_cpu) == len(self._proven):
                return  # Another job has taken the rest meanwhile.
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def submit(self, method: str, argument: object) -> Future[Any]:
        """Call a method of `Agent` on whichever is free next."""
        return self._calling.submit(self._call, method, argument)

    def close(self) -> None:
        self._end = _stopped("the run is ending")
        self._calling.shutdown(cancel_futures=True)
        self._recruiting.shutdown(cancel_futures=True)

    def _call(self, method: str, argument: object) -> Any:
        """A result depends only on the argument, so what a lost agent held is done again."""
        for _ in range(_ATTEMPTS):
            agent = self._take()
            try:
                result = self._ask(agent, method, argument)
            except (RayError, StoppedError) as error:
                fault = error
                self._replace(agent)
            except BaseException:
                self._idle.put(agent)
                raise
            else:
                self._idle.put(agent)
                return result
        if isinstance(fault, StoppedError):
            raise fault
        raise _stopped(f"one task was lost {_ATTEMPTS} times ({last_line(fault)})") from fault

    def _take(self) -> Handle:
        """An agent may have been lost while idle, and that must not use up a task's attempts."""
        while True:
            self._raise_if_hopeless()
            with suppress(queue.Empty):
                agent = self._idle.get(timeout=_SECONDS_BETWEEN_LOOKS)
                try:
                    self._awaited(agent.__ray_ready__.remote())
                    return agent
                except RayError:
                    self._replace(agent)

    def _dismiss(self, agent: Handle) -> None:
        ray.kill(agent)
        self._last_change = time.monotonic()
        self._proven.discard(agent)
        self._with_a_cpu.discard(agent)

    def _replace(self, agent: Handle) -> None:
        self._dismiss(agent)
        self._recruiting.submit(self._recruit)

    def _recruit(self) -> None:
        """Where no CPU is free, as after the loss of a node, this waits for one."""
        for _ in range(_ATTEMPTS):
            agent = self._remote.options(**_OPTIONS).remote()
            try:
                self._awaited(agent.__ray_ready__.remote())
                self._with_a_cpu.add(agent)
                if not self._ask(agent, "prove", self._terms):
                    with self._lock:  # Nodes often have no way out to fetch it themselves.
                        files = english.model_files()
                    self._ask(agent, "install_english", files)
            except Exception as error:
                self._dismiss(agent)
                fault = error if isinstance(error, ExplainedError) else _cannot_start(error)
                if self._end or isinstance(error, UserError):
                    break
            else:
                self._last_change = time.monotonic()
                self._proven.add(agent)
                self._idle.put(agent)
                return
        self._end = self._end or fault

    def _ask(self, agent: Handle, method: str, argument: object) -> Any:
        answer = self._awaited(agent.call.remote(method, argument))
        if isinstance(answer, ExplainedError):
            raise answer
        return answer

    def _awaited(self, reference: Any) -> Any:
        while not self._end:
            with suppress(GetTimeoutError):
                return ray.get(reference, timeout=_SECONDS_BETWEEN_LOOKS)
        raise self._end

    def _raise_if_hopeless(self) -> None:
        if self._end:
            raise self._end
        if not self._with_a_cpu and self._has_waited_long():
            raise _stopped(f"it has had no CPU for us for {_SECONDS_OF_PATIENCE} seconds")

    def _has_waited_long(self) -> bool:
        return time.monotonic() > self._last_change + _SECONDS_OF_PATIENCE


def _cannot_start(error: Exception) -> UserError:
    return UserError(
        f"promptcause does not start on one of the cluster's nodes: {last_line(error)}",
        where=WHERE,
        fix="install this version of promptcause on every node, in the environment that runs Ray.",
    )


def _stopped(reason: str) -> StoppedError:
    return StoppedError(
        f"the cluster stopped working, and no program was blamed for it: {reason}.",
        where=WHERE,
        fix="see what `ray status` says, then run again; finished work is kept.",
    )
