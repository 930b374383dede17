"""Whether a project's tables follow from the originals in its store."""

import dataclasses
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from arcledger.analysis.checks import Check, replay_checks
from arcledger.project.dvc_view import DvcView
from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.database import DAMAGE, Connection, literal, parquet, rows_in
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of
from arcledger.runtime.workers import Compute, run_jobs, sharing_workers
from arcledger.sources.forgetting import blanked_hash
from arcledger.sources.jobs import Part, plan_jobs
from arcledger.sources.learning import tokens_in_sources, with_known_tokens
from arcledger.sources.stored import origin_of_project
from arcledger.store.entries import originals_in
from arcledger.store.index import Store
from arcledger.tables.built import REBUILD, is_of_this_version, open_built
from arcledger.tables.ledger import ledger_of
from arcledger.tables.metrics import metrics_of
from arcledger.tables.preparing import prepared
from arcledger.tables.publish import write_project_tables

_LOCKED = ("data/raw", "data/tables", "data/arc.duckdb", "metrics.json")
_UNLOCKED = "It is not what dvc.lock records. Run `dvc checkout` or `dvc repro`."
_RESTORE = "Restore it with `dvc checkout --force data/raw`, or with `dvc pull`."
_REVOKE = "Revoke it, and blank it with `arcledger forget {}`."


@sharing_workers()
def verify_project(project: Project, compute: Compute | None = None, *, replay: bool = False) -> list[Check]:
    """Reads every original again. It uses no cache, and changes nothing in the project."""
    store = Store(project)
    if not store.index.exists():
        raise LedgerError(f"{store.root} is not there yet. Run `dvc repro`, or `dvc pull` to fetch a teammate's store.")
    compute = compute or project.params.compute
    checks = _store_checks(store, tokens_in_sources(project), Compute(compute.workers))
    # Tables built from damaged originals would differ, and say nothing new.
    if checks[0].status == "error":
        return checks
    with suppress(LedgerError, *DAMAGE), open_built(project) as tables:
        if not is_of_this_version(tables):
            return [
                *checks,
                Check("error", "tables", "data/arc.duckdb", "An earlier arcledger built it. Run `dvc repro`."),
            ]
    with tempfile.TemporaryDirectory(prefix="arcledger-") as folder:
        origin = origin_of_project(project)
        params = msgspec.structs.replace(origin.params, compute=compute)
        origin = dataclasses.replace(origin, params=params, caches=Path(folder, "caches"), scratch=Path(folder))
        origin = prepared(origin)
        dvc = DvcView(project, Path(folder))
        with ledger_of(origin) as ledger:
            write_project_tables(ledger, project, fresh := Path(folder, "tables"))
            checks += _table_checks(ledger.connection, fresh, project, dvc)
            checks.append(_metrics_check(ledger.connection, project.root / "metrics.json"))
            checks += _lock_checks(project, dvc)
            if replay:
                checks += replay_checks(origin, without_source="Name its folder under `environments` in params.yaml.")
    return checks


def _store_checks(store: Store, tokens: Tokens, compute: Compute) -> list[Check]:
    """All of the history, including what the parameters no longer select."""
    entries, faults, leaks = originals_in(store.history), [], []
    items = with_known_tokens(tokens, (store.input_of(entry) for entry in entries.values()))
    blanked: list[str | None] = []
    jobs = plan_jobs(items, compute, can_stripe=False)
    run_jobs(_blanked_hashes, jobs, blanked.extend, compute, "Hashing originals", more_follow=True)
    for (sha256, entry), as_blanked in zip(entries.items(), blanked, strict=True):
        file = Path((location := store.originals.locate(sha256)).file)
        place = f"data/raw/{file.relative_to(store.root)}"
        if as_blanked != sha256 and location.content_hash() != sha256:
            state = "was changed" if file.exists() else "is missing"
            message = f"The original of {entry.path} in {entry.source} {state}. {_RESTORE}"
            faults.append(Check("error", "store", place, message))
        elif as_blanked not in {sha256, None}:
            message = f"{entry.path} in {entry.source} holds a credential. {_REVOKE.format(sha256[:12])}"
            leaks.append(Check("error", "credentials", place, message))
    whole = Check("ok", "store", "data/raw", f"The hashes match {count_of(len(entries), 'original')}.")
    return (faults or [whole]) + leaks


def _blanked_hashes(job: list[Part]) -> list[str | None]:
    return [blanked_hash(part.item) for part in job]


def _table_checks(connection: Connection, fresh: Path, project: Project, dvc: DvcView) -> Iterator[Check]:
    folder, database = project.data("tables"), project.data("arc.duckdb")
    expected = {file.stem: rows_in(file) for file in sorted(fresh.glob("*.parquet"))}
    if folder.is_dir():
        files = defaultdict(list)
        for file in dvc.files_in(folder):
            files[file.relative_to(folder).parts[0].removesuffix(".parquet")].append(file)
        yield from _same_rows(
            connection, "data/tables", expected, {name: parquet(each) for name, each in files.items()}
        )
    else:
        yield Check("error", "tables", "data/tables", "It is missing. Run `dvc pull` or `dvc repro`.")
    try:
        connection.execute(f"ATTACH {literal(database)} AS built (READ_ONLY)")
        names = connection.execute("SELECT table_name FROM duckdb_tables() WHERE database_name = 'built'").fetchall()
    except DAMAGE as error:
        yield Check("error", "tables", "data/arc.duckdb", f"It cannot be opened: {error}. {REBUILD}")
        return
    yield from _same_rows(connection, "data/arc.duckdb", expected, {name: f'built."{name}"' for (name,) in names})


def _same_rows(connection: Connection, place: str, expected: dict[str, str], built: dict[str, str]) -> list[Check]:
    faults = []
    for table in dict.fromkeys([*expected, *built]):
        if table not in expected or table not in built:
            fault: str | None = "is extra" if table in built else "is missing"
        else:
            fault = _difference(connection, expected[table], built[table])
        if fault:
            faults.append(Check("error", "tables", place, f"The table {table} {fault}. {REBUILD}"))
    return faults or [Check("ok", "tables", place, f"All {len(expected)} tables follow from the originals.")]


def _difference(connection: Connection, expected: str, built: str) -> str | None:
    def count(left: str, right: str) -> int:
        return int(connection.execute(f"SELECT count(*) FROM (FROM {left} EXCEPT ALL FROM {right})").fetchall()[0][0])

    try:
        shapes = [
            [row[:2] for row in connection.execute(f"DESCRIBE FROM {each}").fetchall()] for each in (expected, built)
        ]
        if shapes[0] != shapes[1]:
            return "has other columns than this arcledger writes"
        sizes = [connection.execute(f"SELECT count(*) FROM {each}").fetchall()[0][0] for each in (expected, built)]
        foreign = count(built, expected)
        lacking = sizes[0] - (sizes[1] - foreign)
    except DAMAGE:
        return "is damaged"
    if foreign or lacking:
        return f"has {count_of(foreign, 'row')} that the originals do not give, and lacks {lacking:,} that they do"
    return None


def _metrics_check(connection: Connection, file: Path) -> Check:
    try:
        is_same = json.loads(file.read_bytes()) == json.loads(json.dumps(metrics_of(connection)))
    except (OSError, ValueError):
        return Check("error", "metrics", file.name, f"It is missing or damaged. {REBUILD}")
    if is_same:
        return Check("ok", "metrics", file.name, "Its figures follow from the originals.")
    return Check("error", "metrics", file.name, f"Its figures are not those that the originals give. {REBUILD}")


def _lock_checks(project: Project, dvc: DvcView) -> list[Check]:
    """DVC's own status trusts the files' times, so they are hashed here."""
    stages = Lockfile.read(project.root).stages.values()
    locked = {out["path"]: out.get("md5") for stage in stages for out in stage.get("outs", [])}
    faults = [
        Check("error", "lock", path, _UNLOCKED)
        for path in _LOCKED
        if path not in locked or locked[path] != dvc.hash_of(project.root / path)
    ]
    # The tables do not rest on these, and a clone need not have pulled them.
    others = [
        Check("warning", "lock", path, _UNLOCKED)
        for path in ("data/validated", "data/report")
        if path in locked and (project.root / path).exists() and locked[path] != dvc.hash_of(project.root / path)
    ]
    return (faults or [Check("ok", "lock", "dvc.lock", "It records exactly this store and these tables.")]) + others
