"""Copies a run of the whole catalogue to reports/reference, without its draws, and writes its page of findings.

python benchmarks/publish.py DIR
"""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from workbench.store.chains import Chains
from workbench.store.folder import Folder
from workbench.wording import ENGINES, listing, number

DESTINATION = Path(__file__).resolve().parents[1] / "reports" / "reference"
KEPT = ("run.json", "report.md", "summary.json", "*.csv", "*.png", "*/README.md", "*/setup.json")
KEPT += ("*/draws/*.json", "*/figures/*.png")

type Entry = dict[str, Any]


def rate(program: Entry) -> float:
    return program["ess_per_second"]["estimate"]


def gain(model: Entry, engine: str) -> tuple[str, float, bool] | None:
    """An engine's fastest converged program, its rate over the textbook's, and whether the textbook converged."""
    programs = {name: each for name, each in model["programs"].items() if each["engine"] == engine}
    converged = [name for name, each in programs.items() if each["converged"]]
    textbook = programs[f"{engine}/textbook"]
    if not converged or not rate(textbook):
        return None
    best = max(converged, key=lambda name: rate(programs[name]))
    return best, rate(programs[best]) / rate(textbook), textbook["converged"]


def outcome(model: Entry, race: Entry) -> tuple[str, float | None]:
    """Who wins and by how much, or why nobody does."""
    if race["winner"]:
        return ENGINES[race["winner"].partition("/")[0]], race["margin"]["estimate"]
    settled = [name for engine, name in ENGINES.items() if model["programs"][race[engine]]["converged"]]
    return (
        "no clear winner" if len(settled) == 2 else f"only {settled[0]} converged" if settled else "neither converged"
    ), None


def races(models: dict[str, Entry], position: int) -> Iterator[str]:
    groups: dict[str, dict[str, float | None]] = {}
    for name, model in models.items():
        result, margin = outcome(model, model["races"][position])
        groups.setdefault(result, {})[name] = margin
    yield "| Outcome | Models | Which, and how many times as fast |\n|---|--:|---|"
    for result, margins in sorted(groups.items()):
        ordered = sorted(margins, key=lambda name: -(margins[name] or 0))
        which = ", ".join(
            f"[{name}]({name}/README.md) {number(m, 2) if (m := margins[name]) else ''}".strip() for name in ordered
        )
        yield f"| {result}{' is faster' if result in ENGINES.values() else ''} | {len(margins)} | {which} |"


def writing(models: dict[str, Entry]) -> Iterator[str]:
    gains = {engine: {name: gain(model, engine) for name, model in models.items()} for engine in ENGINES}
    for engine, found in gains.items():
        known = [each for each in found.values() if each]
        sure = [ratio for _, ratio, converged in known if converged]
        yield (
            f"- {ENGINES[engine]}'s best program is {number(geometric_mean(sure), 2)} times as fast as its textbook "
            f"one, in the geometric mean over the {len(sure)} models where that converged. Counting the "
            f"{len(known) - len(sure)} where it did not, whose rates are unreliable, gives "
            f"{number(geometric_mean(ratio for _, ratio, _ in known), 2)}."
        )
    comparable = [name for name in models if all(found[name] for found in gains.values())]
    larger, flipped = [], []
    for name in comparable:
        first, best = models[name]["races"][0], models[name]["races"][-1]
        engine_gap = max(best["ratio"]["estimate"], 1 / best["ratio"]["estimate"])
        if any(not found[name][2] or found[name][1] > engine_gap for found in gains.values()):
            larger.append(name)
        if first["winner"] and best["winner"] and outcome(models[name], first)[0] != outcome(models[name], best)[0]:
            flipped.append(name)
    yield (
        f"- In {len(larger)} of the {len(comparable)} models where both engines converged, the writing matters more "
        "than the engine: rewriting made an engine converge, or gained it more than the gap between the best programs."
    )
    settled = [name for name in comparable if all(found[name][2] for found in gains.values())]
    yield (
        f"- Counting only the {len(settled)} models where both textbook programs converged, the writing matters more "
        f"in {len(set(larger) & set(settled))}. These counts compare estimates, without their intervals."
    )
    if flipped:
        yield f"- A clear winner changes between the two races in {listing(flipped, len(flipped))}."
    yield "\n| Model | Best JAGS program | Gain | Best Stan program | Gain |\n|---|---|--:|---|--:|"
    for name in models:
        cells = [
            f"{each[0].partition('/')[2]} | {number(each[1], 2)}{'' if each[2] else '†'}"
            if each
            else "none converged | "
            for each in (found[name] for found in gains.values())
        ]
        yield f"| {name} | {' | '.join(cells)} |"
    yield "\n† The textbook program did not converge, so this gain is a rough figure."


def cut_short(run: Path, model: str, program: str) -> bool:
    record = Chains(Folder(run), model, program).record()
    return any("time limit" in note for note in record.outline.notes)


def findings(run: Path, models: dict[str, Entry]) -> Iterator[str]:
    def others(key: str, good: str) -> str:
        rest = [f"{name} is `{model[key]}`" for name, model in models.items() if model[key] != good]
        return f"{len(models) - len(rest)} are `{good}`" + (f"; {listing(rest, len(rest))}" if rest else "")

    programs = {f"{name} {each}": entry for name, model in models.items() for each, entry in model["programs"].items()}
    checked = {
        name: each["matches_known"]
        for name, each in programs.items()
        if each["converged"] and each["matches_known"] is not None
    }
    misses = [name for name, matches in checked.items() if not matches]
    machine = next(iter(models.values()))["machines"][0]
    yield "# Findings\n"
    yield (
        f"From [one run](report.md) of {len(models)} models and {len(programs)} programs with default settings: JAGS "
        f"{machine['JAGS']} and CmdStan {machine['CmdStan']} on {machine['Cores']} cores of an {machine['Processor']}. "
        "Speed is the smallest bulk ESS per CPU second of warm-up and sampling, without compilation. These are small "
        'models, chosen mostly from the BUGS tradition, and "best" means the best that this catalogue has.\n'
    )
    yield f"- Density: {others('density', 'same')}."
    yield f"- Agreement: {others('agreement', 'agree')}."
    yield (
        f"- Known answers: {len(checked) - len(misses)} of the {len(checked)} converged programs that have them match"
        + (f"; not {listing(misses, len(misses))}." if misses else ".")
    )
    unconverged = [name.split() for name, each in programs.items() if not each["converged"]]
    limits = [models[model]["settings"]["time_limit"] for model, each in unconverged if cut_short(run, model, each)]
    yield (
        f"- Convergence: {len(unconverged)} programs did not converge. Time limits of {min(limits):g} to "
        f"{max(limits):g} s a chain cut {len(limits)} of them short, and some of those would converge in a longer run."
    )
    yield "\n## Textbook against textbook\n"
    yield from races(models, 0)
    yield "\n## Best against best\n"
    yield from races(models, -1)
    yield "\n## The writing against the engine\n"
    yield from writing(models)


def main(run: Path) -> None:
    models = json.loads((run / "summary.json").read_text(encoding="utf-8"))["models"]
    page = "\n".join(findings(run, models)) + "\n"
    shutil.rmtree(DESTINATION, ignore_errors=True)
    for path in (path for pattern in KEPT for path in run.glob(pattern)):
        copy = DESTINATION / path.relative_to(run)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    (DESTINATION / "README.md").write_text(page, encoding="utf-8")
    print(f"{sum(path.stat().st_size for path in DESTINATION.rglob('*.*')) / 1e6:.1f} MB in {DESTINATION}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
