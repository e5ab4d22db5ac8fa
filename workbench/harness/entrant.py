"""One program's part in a race: its plan, its jobs, and its place in the store."""

from dataclasses import replace

from workbench.errors import EngineError, InputError
from workbench.harness import pilot
from workbench.harness.crew import Crew
from workbench.harness.preparation import PILOT, data_seed, places, seed_for
from workbench.model import Model, Program
from workbench.runs import Failure, Job, Lengths, Prepared, ProgramRuns, Run, Settings, Timing
from workbench.store.chains import Record, Slot, WritableChains
from workbench.store.codec import fingerprint
from workbench.store.folder import WritableFolder


class Entrant:
    def __init__(
        self, model: Model, program: Program, settings: Settings, ready: Prepared | Failure, folder: WritableFolder
    ) -> None:
        self.program = program
        self._model, self._settings, self._ready = model, settings, ready
        self._chains = WritableChains(folder, model.name, program.name)
        self._monitor = (*model.quantities, *model.outputs)
        own_names = [program.variables[name] for name in self._monitor]
        self._identity = fingerprint(
            program.engine, program.source, program.options, program.data, self._monitor, own_names
        )
        pilot_start = ready.starts[0] if isinstance(ready, Prepared) else None
        self.plan_key = fingerprint(self._identity, settings, pilot_start)
        self._record = Record(plan_key=self.plan_key, outline=ProgramRuns())
        self.jobs: dict[tuple[int, int], Job] = {}
        self._done: set[str] = set()

    def plan(self, crew: Crew, compile_seconds: float, programs: int, replayed: ProgramRuns | None) -> None:
        """Settle the lengths, by a pilot unless they are fixed or stored, and find the chains already there."""
        earlier, machines = self._chains.record(), crew.machines()
        stored_plan = earlier.outline if earlier and self._can_keep(earlier, machines) else None
        outline = self._outline(crew, programs, replayed or stored_plan)
        if lengths := outline.lengths:
            limit = self._settings.time_limit
            if replayed and not replayed.failures:
                limit = None  # these chains are known to end, and a slower machine must not lose them
            elif limit is not None and self._settings.draws is None:
                limit = pilot.chain_limit(limit)
            self.jobs = {place: self._job(place, lengths, limit) for place in places(self._settings)}
        slots = tuple(Slot(replicate=job.replicate, chain=job.chain, key=self.key(job)) for job in self.jobs.values())
        stored = self._chains.survivors(earlier, [slot.key for slot in slots])
        self._done = {key for key, machine in stored.items() if machine in machines}
        outdated = len(self._done) < len(stored)
        if outdated:
            self._chains.keep_only(self._chains.finished(earlier, list(self._done)).values())
        self._record = Record(
            plan_key=self.plan_key,
            outline=replace(outline, compile_seconds=compile_seconds),
            slots=slots,
            machines=earlier.machines if earlier else {},
            file=earlier.file if earlier and not outdated else None,
        )
        self._chains.save_record(self._record)

    def is_done(self, job: Job) -> bool:
        return self.key(job) in self._done

    def accept(self, job: Job, outcome: Run | EngineError, machine: dict[str, str]) -> None:
        """Store what a job gave. Its draws leave memory until `finish`."""
        if isinstance(outcome, EngineError):
            self._done.discard(self.key(job))
            failure = Failure(phase="sample", message=str(outcome), replicate=job.replicate, chain=job.chain)
            outline = replace(self._record.outline, failures=(*self._record.outline.failures, failure))
            self._update(outline=outline)
            return
        if outcome.machine not in self._record.machines:
            self._update(machines={**self._record.machines, outcome.machine: machine})
        run = replace(outcome, key=self.key(job))
        self._chains.save(run)
        self._done.add(run.key)

    def finish(self) -> None:
        """Merge the stored chains."""
        keys = [slot.key for slot in self._record.slots if slot.key in self._done]
        found = self._chains.finished(self._record, keys)
        if len(found) < len(keys):
            raise InputError(f"Chains in {self._chains.folder.path} were removed or altered. Repeat the command.")
        runs = tuple(found[key] for key in keys)
        machines = {run.machine: self._record.machines[run.machine] for run in runs}
        self._chains.merge(replace(self._record, machines=machines), runs)

    def key(self, job: Job) -> str:
        return fingerprint(self._identity, job.seed, job.data_seed, job.lengths, job.start)

    def _update(self, **changes: object) -> None:
        self._record = replace(self._record, **changes)  # type: ignore[arg-type]
        self._chains.save_record(self._record)

    def _can_keep(self, earlier: Record, machines: set[str]) -> bool:
        """A plan made with another processor or toolchain may not fit the time limit with this one."""
        return earlier.plan_key == self.plan_key and (not earlier.machines or bool(machines & set(earlier.machines)))

    def _outline(self, crew: Crew, programs: int, known: ProgramRuns | None) -> ProgramRuns:
        if isinstance(self._ready, Failure):
            return ProgramRuns(failures=(self._ready,))
        if known and known.lengths:
            return replace(known, failures=())
        try:
            plan = self._size(crew, self._ready, programs)
        except EngineError as error:
            return ProgramRuns(failures=(Failure(phase="pilot", message=str(error)),))
        return ProgramRuns(lengths=plan.lengths, pilot_seconds=plan.seconds, notes=plan.notes + self._ready.notes)

    def _job(self, place: tuple[int, int], lengths: Lengths, cpu_limit: float | None) -> Job:
        assert isinstance(self._ready, Prepared)
        replicate, chain = place
        return Job(
            program=self.program,
            replicate=replicate,
            chain=chain,
            seed=seed_for(self._settings.seed, self._model.name, self.program.name, replicate, chain),
            data_seed=data_seed(self._model, self._settings),
            lengths=lengths,
            monitor=self._monitor,
            start=self._ready.starts[0 if place == PILOT else (replicate - 1) * self._settings.chains + chain],
            cpu_limit=cpu_limit,
        )

    def _size(self, crew: Crew, ready: Prepared, programs: int) -> pilot.Plan:
        settings = self._settings
        warmup = self.program.options.warmup if settings.warmup is None else settings.warmup
        elements = sum(ready.sizes.get(name, 0) for name in self._monitor)
        if settings.draws is not None:
            return pilot.fixed(settings, warmup, elements, programs)

        def trial(lengths: Lengths, cpu_limit: float, with_ess: bool) -> tuple[Timing, float]:
            job = replace(self._job(PILOT, lengths, cpu_limit), monitor=self._model.quantities)
            (run,) = crew.sample([job]).result().outcomes
            if isinstance(run, EngineError):
                raise run
            ess = crew.submit(_smallest_ess, run, job.monitor, isolate=False).result() if with_ess else 0.0
            return run.timing, ess

        return pilot.pilot(settings, warmup, elements, programs, trial)


def _smallest_ess(run: Run, quantities: tuple[str, ...]) -> float:
    from workbench.analysis.diagnostics import smallest_ess

    return smallest_ess([run], quantities)
