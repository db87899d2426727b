"""Find the furniture in captures, and write one result file for each frame.

examples:
  semantic-pose detect depth.png --color color.jpg --intrinsics K.txt --out results --picture
  semantic-pose detect my_walkthrough/ --out results --align-walls --blend room.blend
  semantic-pose detect scan.glb --out results --furniture my_meshes
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..rgbd.errors import InputError
from .reading import PATH_HELP, add_reading_arguments, read_options

if TYPE_CHECKING:
    from ..furniture.library import Library
    from ..net.batch import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help=PATH_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--overwrite", action="store_true", help="replace files that already exist")
    parser.add_argument("--min-score", type=float, metavar="S", help="0 to 1 (default: the model's own)")
    parser.add_argument("--model", metavar="DIR", help="a folder that `train` wrote, or a shipped model's name")
    fitting = parser.add_mutually_exclusive_group().add_argument
    fitting("--fast", action="store_true", help="boxes only, slightly less exact, with no fitted models")
    fitting("--furniture", type=Path, action="append", metavar="DIR", help="fit your own meshes, in a folder a class")
    parser.add_argument("--with-builtin", action="store_true", help="let the built-in models compete with yours")
    parser.add_argument("--align-walls", action="store_true", help="turn the result so that walls follow X and Y")
    parser.add_argument("--picture", action="store_true", help="also draw each result, as <name>.preview.jpg")
    parser.add_argument("--masks", action="store_true", help="also save each object's pixels, as <name>.instances.png")
    parser.add_argument("--blend", type=Path, metavar="F", help="also save the clouds and furniture as a .blend file")
    parser.add_argument("--json", action="store_true", help="print each result as a line of JSON")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="processes that share the frames")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers see the same paths")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from ..jobs.cluster import open_mapper
    from ..jobs.compiling import counting_kernels
    from ..net.batch import Settings, run_batch
    from ..net.outputs import plan_jobs, refuse_existing
    from ..scene.blend import require_blend, write_blend

    if args.min_score is not None and not 0 <= args.min_score <= 1:
        raise InputError(f"--min-score: {args.min_score:g} is not between 0 and 1")
    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"{args.out}: is a file, and --out needs a folder")
    if args.blend:
        require_blend(args.blend)
    options, library = read_options(args), _library(args)
    settings = Settings(args.model, args.min_score, args.fast, args.align_walls, args.picture, args.masks, library)
    jobs, unopened = plan_jobs(args.paths, args.out, options)
    suffixes = settings.suffixes if jobs else []
    if not args.overwrite:
        refuse_existing([target for job in jobs for target in job.targets(suffixes)] + [args.blend] * bool(args.blend))
    failures = dict.fromkeys(unopened)
    for line in failures:
        print(f"semantic-pose: {line}", file=sys.stderr)
    total = sum(len(job.stems) + bool(job.room) for job in jobs)
    shown: list[Outcome] = []
    announced: dict[int, set[str]] = {}
    with (
        open_mapper(args.workers, args.scheduler) as mapper,
        tqdm(total=total, unit="frame", leave=False, disable=None) as bar,
        counting_kernels(lambda number: bar.set_description(f"First use: compiling step {number}")),
    ):
        for outcome in run_batch(jobs, options, settings, mapper):
            bar.set_description(refresh=False)
            bar.update()
            if outcome.error is not None:
                if outcome.error not in failures:
                    failures[outcome.error] = None
                    tqdm.write(f"semantic-pose: {outcome.error}", sys.stderr)
                continue
            for line in _new_assumptions(outcome, announced):
                tqdm.write(line, sys.stderr if args.json else sys.stdout)
            tqdm.write(_line(outcome, args.json))
            if args.blend and (outcome.room or not outcome.job.room):
                shown.append(outcome)
    if shown:
        args.blend.parent.mkdir(parents=True, exist_ok=True)
        write_blend(args.blend, _views(shown), library)
    return 1 if failures else 0


def _library(args: argparse.Namespace) -> "Library | None":
    if not args.furniture:
        if args.with_builtin:
            raise InputError("--with-builtin: needs --furniture")
        return None
    from ..furniture.library import load_library

    # A worker may have another working folder.
    return load_library([folder.absolute() for folder in args.furniture], builtin_share=float(args.with_builtin))


def _new_assumptions(outcome: "Outcome", announced: dict[int, set[str]]) -> list[str]:
    """Each is given once for its input."""
    job, lines = outcome.job, list(outcome.warnings)
    if job.capture and id(job) not in announced:
        with suppress(InputError):  # the frames that the facts come from are reported as failures
            lines = job.capture.facts["warnings"] + lines
    said = announced.setdefault(id(job), set())
    lines = [line for line in dict.fromkeys(lines) if line not in said]
    said.update(lines)
    return [f"{job.path}: {line}" for line in lines]


def _line(outcome: "Outcome", as_json: bool) -> str:
    assert outcome.result
    if as_json:
        return json.dumps({"file": str(outcome.file), **outcome.result.to_json()})
    counts = Counter(box.label for box in outcome.result.objects or ())
    return f"{outcome.file}: {', '.join(f'{count} {label}' for label, count in counts.items()) or 'no furniture'}"


def _views(outcomes: list["Outcome"]) -> Iterator[Any]:
    from ..jobs.survey import survey_room

    for outcome in outcomes:
        if room := outcome.room:
            yield survey_room(outcome.job.path.resolve().stem, room)
        elif outcome.job.capture and outcome.index is not None:
            yield outcome.job.capture[outcome.index], outcome.result
