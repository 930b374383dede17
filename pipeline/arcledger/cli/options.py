"""The arguments and options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import typer

from arcledger.project import params
from arcledger.project.folders import Project
from arcledger.project.recipe import Recipe
from arcledger.runtime.advising import PARAMETERS
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.workers import Compute
from arcledger.sources.learning import tokens_in_sources
from arcledger.sources.origin import Origin
from arcledger.sources.paths import Request, origin_of_paths
from arcledger.sources.stored import origin_of_project
from arcledger.tables.behind import tell_if_behind
from arcledger.tables.built import reading_built, recipe_of, require_this_version
from arcledger.tables.ledger import Ledger, ledger_of
from arcledger.tables.preparing import prepared
from arcledger.tables.publish import in_memory, validated_ledger
from arcledger.validate.narrowing import games_named
from arcledger.validate.trials import with_games_tried
from arcledger_schemas.tables import TABLES

FormatName = Literal["table", "json", "csv", "markdown", "latex"]

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or archives.", readable=False)]
OptionalPaths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Files, folders or archives. Without any, the ledger.", readable=False),
]
Environments = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="Metadata and game sources. Default: ENVIRONMENTS_DIR, or environment_files."),
]
Humans = Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Human plays.")]
Rules = Annotated[params.Rules | None, typer.Option(help="The scoring rules. Default: 2026-04.")]
Baselines = Annotated[params.Baselines | None, typer.Option(help="Which baselines to score against. Default: latest.")]
Resets = Annotated[params.Resets | None, typer.Option(help="level-only for competition mode. Default: auto.")]
Workers = Annotated[int | None, typer.Option(min=1, help="The number of processes. Default: one a core.")]
Agent = Annotated[
    str | None,
    typer.Option(metavar="LABEL", help="The agent's name. May hold {folder}, {tags}, {commit}, {model}, {config.KEY}."),
]
Group = Annotated[
    list[str] | None, typer.Option(metavar="NAME=PATTERN,...", help="Take what the patterns match as one agent.")
]
Games = Annotated[str | None, typer.Option(metavar="SPLIT|GAME,...", help="Only these games, or a ledger's split.")]
Budget = Annotated[
    float | None, typer.Option(metavar="N", help="Fail a level that took more than N times its baseline.")
]
Exclude = Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Leave out files, as .gitignore would.")]
Mapping = Annotated[Path | None, typer.Option(metavar="FILE.sql", help="A query that reads logs of your own shape.")]
Match = Annotated[str | None, typer.Option(metavar="GLOB", help="The files for --mapping, such as '*.json'.")]
Replay = Annotated[
    bool | None,
    typer.Option("--replay", help="Prove plays with the engine, and score lists of actions. Runs the games' Python."),
]
Control = Annotated[str | None, typer.Option(metavar="SIDE", help="Set every agent against this one.")]
Measure = Annotated[
    Literal["score", "levels"], typer.Option(help="What is compared. levels is the number of levels completed.")
]
Detect = Annotated[
    float | None, typer.Option(metavar="POINTS", help="Say how many passes would show a difference of this size.")
]
Seed = Annotated[int, typer.Option(min=0, help="The seed of the resampling.")]
Force = Annotated[bool, typer.Option("--force", help="Let the output replace a file that arcledger did not write.")]
Format = Annotated[FormatName, typer.Option("--format", help="How to print the result.")]


@dataclasses.dataclass(frozen=True)
class Reading:
    """The options that say how paths are read and scored."""

    environments: Environments = None
    rules: Rules = None
    baselines: Baselines = None
    resets: Resets = None
    humans: Humans = None
    agent: Agent = None
    group: Group = None
    budget: Budget = None
    games: Games = None
    exclude: Exclude = None
    mapping: Mapping = None
    match: Match = None
    replay: Replay = None
    workers: Workers = None

    def __post_init__(self) -> None:
        if self.budget is not None and not 0 < self.budget < float("inf"):
            raise UsageError("--budget is a multiple of the baseline, such as 5.")
        params.check_label(self.agent, "--agent")

    @contextmanager
    def origin(
        self,
        paths: Sequence[Path],
        *,
        label_by_path: bool = False,
        replay_timeout: int | None = None,
        is_published: bool = False,
    ) -> Iterator[Origin]:
        checks = params.Validate()
        chosen = params.Params(
            score=self._over(params.Score()),
            validate=params.Validate(
                resets=self.resets or checks.resets,
                replay=bool(self.replay),
                replay_timeout=replay_timeout or checks.replay_timeout,
            ),
            compute=Compute(self.workers or "auto"),
            splits=splits_here(),
            groups=_groups_in(self.group or []),
        )
        request = Request(paths, self.environments, self.humans or (), chosen, self.agent, label_by_path)
        request = dataclasses.replace(
            request, exclude=self.exclude or (), mapping=self.mapping, match=self.match, is_published=is_published
        )
        if is_published:
            with suppress(UsageError):  # The paths may repeat what another source of this project names.
                request = dataclasses.replace(request, known_tokens=tokens_in_sources(Project.find(Path())))
        with origin_of_paths(request) as origin:
            yield prepared(origin)

    @contextmanager
    def ledger(
        self, paths: Sequence[Path], *, tries_games: bool = False, **settings: Any
    ) -> Iterator[tuple[Ledger, Origin]]:
        """The paths, validated, with each table built when it is first asked for."""
        with self.origin(paths, **settings) as origin:
            if tries_games:
                origin = with_games_tried(origin, paths)
            with ledger_of(origin, self.games) as ledger:
                yield ledger, origin

    @contextmanager
    def tables(
        self, paths: Sequence[Path] | None, names: Collection[str] = TABLES, **settings: Any
    ) -> Iterator[tuple[Connection, Origin]]:
        """As `tables_for_sql`, for a command that needs today's columns."""
        with self.tables_for_sql(paths, names, **settings) as (tables, origin):
            if not paths and not self.humans and not self._asks_what_if:
                require_this_version(tables)
            yield tables, origin

    @contextmanager
    def tables_for_sql(
        self, paths: Sequence[Path] | None, names: Collection[str], *, must_be_built: bool = False, **settings: Any
    ) -> Iterator[tuple[Connection, Origin]]:
        """The published tables of the paths, or of the project if there are none. `names` are those needed.

        With `must_be_built`, tables that are behind the project are refused.
        """
        if paths or self.humans:
            with self.ledger(paths or [], **settings) as (ledger, origin):
                if errors := sum(row["severity"] == "error" for row in ledger.rows("findings")):
                    say(f"The input has {count_of(errors, 'error')}. See `findings`, or run `arcledger check`.")
                with in_memory(ledger, origin.scratch, names) as tables:
                    yield tables, origin
            return
        self._refuse_parameters()
        project = Project.find(Path())
        with reading_built(project) as tables:
            tell_if_behind(project, tables, stops=must_be_built)
            origin = self._origin_of_build(project, tables)
            if not self._asks_what_if:
                yield tables, origin
                return
            recipe = recipe_of(tables)
        validated = Recipe.open(project.data("validated"))
        if not recipe or not recipe.continues(validated):
            raise UsageError("the last build did not finish, so its plays cannot be scored again. Run `dvc repro`.")
        # A command that reads the findings may read any table, and the team's checks add to them.
        extended_by = project if "findings" in names and origin.params.extend != params.Extend() else None
        with (
            validated_ledger(project, origin.params, self.games) as (ledger, scratch),
            in_memory(ledger, scratch, names, extended_by=extended_by) as tables,
        ):
            yield tables, origin

    def games_in(self, origin: Origin) -> list[str] | None:
        """What `--games` names, by the splits that the origin's tables have."""
        return games_named(self.games, origin.params.splits) if self.games else None

    @property
    def _asks_what_if(self) -> bool:
        return bool(self.games or self.rules or self.baselines or self.budget)

    def _origin_of_build(self, project: Project, tables: Connection) -> Origin:
        """With the parameters that the tables were built with, whatever has been edited since, and these options."""
        origin, recipe = origin_of_project(project), recipe_of(tables)
        built = recipe.applied_to(origin.params) if recipe else origin.params
        return dataclasses.replace(origin, params=msgspec.structs.replace(built, score=self._over(built.score)))

    def _over(self, score: params.Score) -> params.Score:
        return params.Score(self.rules or score.rules, self.baselines or score.baselines, self.budget or score.budget)

    def _refuse_parameters(self) -> None:
        if given := [name for name in PARAMETERS if getattr(self, name)]:
            options, parameters = ", ".join(f"--{name}" for name in given), (PARAMETERS[name] for name in given)
            raise UsageError(
                f"{options} needs a PATH. In a ledger, set {' and '.join(parameters)} in params.yaml, "
                "and run `dvc repro`."
            )


def _groups_in(options: Sequence[str]) -> dict[str, tuple[str, ...] | str]:
    groups: dict[str, tuple[str, ...]] = {}
    for name, _, patterns in (option.partition("=") for option in options):
        groups[name] = (*groups.get(name, ()), *map(str.strip, patterns.split(",")))
    params.check_groups(groups, "--group NAME=PATTERN,...")
    return dict(groups)


def splits_here() -> dict[str, tuple[str, ...]]:
    """Paths that are read within a ledger know its splits."""
    with suppress(UsageError):
        return Project.find(Path()).params.splits
    return {}


def reads(*, without: Sequence[str] = ()) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Shows a command's first parameter, a `Reading`, to typer as one option for each field."""
    fields = [field for field in dataclasses.fields(Reading) if field.name not in without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_reading(**arguments: Any) -> None:
            command(Reading(**{field.name: arguments.pop(field.name) for field in fields}), **arguments)

        _, *own = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [inspect.Parameter(field.name, keyword, default=None, annotation=field.type) for field in fields]
        with_reading.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        with_reading.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
        return with_reading

    return decorate


def require_file(output: Path, suffix: str) -> None:
    if output.is_dir():
        raise UsageError(f"{output} is a folder. --output names the file to write, and ends in {suffix}.")
    if output.suffix.lower() != suffix:
        raise UsageError(f"--output names the file to write, and ends in {suffix}, which {output} does not.")
