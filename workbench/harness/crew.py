"""The processes that do a run's work: never more at once than there are cores."""

import itertools
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from queue import PriorityQueue
from typing import Any, Self

from workbench.harness import provenance
from workbench.harness.execute import Batch, run_batch
from workbench.runs import Job
from workbench.workers import Scope, memory


class Stopped(Exception):
    """The run is ending, so what this thread was doing no longer matters."""


class Crew:
    """Does everything on this machine. Leaving its `with` block stops whatever is still running."""

    def __init__(self, jobs: int | None = None) -> None:
        self.width = min(jobs or provenance.cores(), provenance.cores())
        self._slots = ThreadPoolExecutor(self.width)
        self._waiting: PriorityQueue[tuple[bool, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
        self._order = itertools.count()
        self._turn = threading.Lock()
        self._scope = Scope()
        self._stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._slots.shutdown()

    def stop(self) -> None:
        self._stopped = True
        self._scope.stop()

    def submit[T](self, function: Callable[..., T], *arguments: Any, **options: Any) -> Future[T]:
        """Call a function in a worker here; the options are those of `Scope.call`."""
        return self._enqueue(partial(self._call, function, *arguments, **options), timed=False)

    def drive[T](self, work: Callable[[str], T], names: Iterable[str]) -> dict[str, T]:
        """A few models are under way at a time, so that cores have work while one model waits on a single step."""
        with ThreadPoolExecutor(3 + self.width // 8) as drivers:
            futures = {name: drivers.submit(work, name) for name in names}
            try:
                for future in as_completed(futures.values()):
                    future.result()
            except BaseException:
                self.stop()
                drivers.shutdown(cancel_futures=True)
                raise
        return {name: future.result() for name, future in futures.items()}

    def in_turn[T](self, work: Callable[[], T]) -> T:
        """Do something that holds a model's draws. Only one model does so at a time."""
        with self._turn:
            memory.release()
            return work()

    def warm_up(self, modules: Sequence[str], workers: int) -> None:
        """Have idle workers import what they will soon need, while the caller does something else."""
        for _ in range(workers):
            self.submit(bool, isolate=False, preload=modules)

    def map[T](self, function: Callable[..., T], *iterables: Iterable[Any]) -> list[T]:
        """A parallel `map` for our own Python code, which needs no fresh process."""
        futures = [self.submit(function, *arguments, isolate=False) for arguments in zip(*iterables, strict=False)]
        return [future.result() for future in futures]

    def batches(self, jobs: Sequence[Job]) -> list[list[Job]]:
        """The groups of jobs that must run on one machine. On a single machine, any job can go by itself."""
        return [[job] for job in jobs]

    def sample(self, jobs: Sequence[Job]) -> Future[Batch]:
        return self._enqueue(partial(run_batch, jobs, self._call), timed=jobs[0].replicate > 0)

    def machines(self) -> set[str]:
        """The keys of the machines that would run a chain now."""
        return {provenance.machine()[0]}

    def _enqueue[T](self, work: Callable[[], T], *, timed: bool) -> Future[T]:
        """Timed chains come in their hundreds and go last, filling the gaps between the steps that wait on others."""
        future: Future[T] = Future()
        self._waiting.put((timed, next(self._order), future, work))
        self._slots.submit(self._do_next)
        return future

    def _do_next(self) -> None:
        *_, future, work = self._waiting.get()
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    def _call[T](self, function: Callable[..., T], *arguments: Any, **options: Any) -> T:
        try:
            return self._scope.call(function, *arguments, **options)
        finally:
            if self._stopped:  # or a chain that we killed would be recorded as the engine's failure
                raise Stopped
