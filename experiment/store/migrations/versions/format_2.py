"""Format 2: studies that stand on their own, any task or factor, groups, and lasting erasures."""

import json
import re
import time
from typing import Any

import sqlalchemy as sa
from alembic import op

from experiment.audio.bank import load_bank
from experiment.audio.files import samples_hash
from experiment.audio.headphones import SOUNDS
from experiment.audio.mixer import mix
from experiment.design.plan import Plan
from experiment.design.sounds import make_sounds
from experiment.design.study import Study, from_format_1
from experiment.errors import InputError
from experiment.store.studies.installing import design_hash

revision = "2"
down_revision = "1"

FACTORS = ("transposition_set", "block_order", "subset")  # columns of `runs` in format 1

_SOUNDS = sa.table(
    "sounds",
    *map(sa.column, ("version_id", "name", "sha256", "score")),
    sa.column("columns", sa.JSON()),
    sa.column("melodies", sa.JSON()),
)


def upgrade() -> None:
    _create_tables()
    _upgrade_studies()
    _upgrade_versions()
    _upgrade_runs()
    _upgrade_trials()
    if op.get_bind().dialect.name == "postgresql":
        _keep_no_samples("runs", but={"id", "version_id", "source"})
        _keep_no_samples("superseded_tokens", but={"run_id"})


def _create_tables() -> None:
    op.create_table(
        "wordings",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_wordings"),
    )
    op.create_table(
        "superseded_tokens",
        sa.Column("token_sha256", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_superseded_tokens_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_sha256", name="pk_superseded_tokens"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("token_sha256", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("token_sha256", name="pk_sign_ins"),
    )
    op.create_table(
        "erased_runs",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_erased_runs"),
    )


def _upgrade_studies() -> None:
    op.alter_column("studies", "door", new_column_name="status")
    op.add_column("studies", sa.Column("current", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("studies", sa.Column("file_sha256", sa.Text()))
    op.add_column("studies", sa.Column("uploaded_at", sa.Double()))
    op.execute(
        'UPDATE studies SET "current" = '
        "(SELECT max(number) FROM versions WHERE versions.name = studies.name)"
    )
    # Format 1 did not say which studies were uploaded, so any of a lab's own may have been.
    uploaded = sa.text("UPDATE studies SET uploaded_at = :now WHERE NOT built_in")
    op.execute(uploaded.bindparams(now=time.time()))


def _upgrade_versions() -> None:
    op.add_column("versions", sa.Column("plan", sa.Text(), nullable=False, server_default=""))
    op.add_column("sounds", sa.Column("score", sa.Text()))
    op.add_column("sounds", sa.Column("melodies", sa.JSON()))
    connection = op.get_bind()
    for version in connection.execute(sa.text("SELECT * FROM versions")).all():
        study = _study(version.definition)
        plan = _plan(version.id, study)
        _store_scores(version, plan)
        connection.execute(
            sa.text(
                "UPDATE versions SET definition = :definition, design_hash = :hash, plan = :plan "
                "WHERE id = :id"
            ),
            {
                "definition": study.model_dump_json(),
                "hash": design_hash(study),
                "plan": plan.to_json(),
                "id": version.id,
            },
        )
    with op.batch_alter_table("versions", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.drop_column("bank_sha256")  # the study itself names its banks
    with op.batch_alter_table("sounds") as table:
        table.drop_column("columns")  # they are in the plan now


def _study(definition: str) -> Study:
    keys = json.loads(definition)
    if keys["language"].lower().split("-")[0] != "en":
        keys["translation"] = False  # its participants have been reading English
    # SONA's server-side URL is refused now. The client-side one has the same parameters.
    if url := keys["recruitment"]["sona_url"]:
        server_side = r"(?i)(/services)?/SonaAPI\.svc[^?]*"
        keys["recruitment"]["sona_url"] = re.sub(server_side, "/webstudy_credit.aspx", url)
    return from_format_1(json.dumps(keys))


def _plan(version_id: int, study: Study) -> Plan:
    """Each stimulus keeps the cells that it has had in the tables, such as its spelling."""
    query = sa.select(_SOUNDS.c.name, _SOUNDS.c["columns"]).filter_by(version_id=version_id)
    plan = Plan(study)
    for name, cells in op.get_bind().execute(query):
        if name in plan.stimuli:
            plan.stimuli[name].row.update(cells)
    return plan


def _store_scores(version: sa.Row[Any], plan: Plan) -> None:
    """Format 1 derived each sound when it was needed. Derive them once more, and check each."""
    connection, made = op.get_bind(), make_sounds(plan)
    own_bank = sa.text("SELECT data FROM banks WHERE sha256 = :sha256")
    data = connection.scalar(own_bank, {"sha256": version.bank_sha256})
    bank = load_bank(data and bytes(data))
    its_own = _SOUNDS.c.version_id == version.id
    rows = connection.execute(sa.select(_SOUNDS.c.name, _SOUNDS.c.sha256).where(its_own))
    stored = {row.name: row.sha256 for row in rows}
    hashes = {name: samples_hash(mix(sound.score, bank)) for name, sound in made.items()}
    hashes |= {name: samples_hash(SOUNDS[name].render()) for name in stored.keys() & SOUNDS}
    if differing := sorted(name for name, _ in hashes.items() ^ stored.items()):
        raise InputError(
            f'This release cannot make the sound "{differing[0]}" of {version.name} version '
            f"{version.number} exactly as its participants heard it, so the database was left "
            f"untouched. Go on using melodylab {version.software} for it, and report this fault."
        )
    connection.execute(
        _SOUNDS.update().where(its_own, _SOUNDS.c.name == sa.bindparam("sound")),
        [{"sound": name, "score": s.to_json(), "melodies": s.spans} for name, s in made.items()],
    )


def _upgrade_runs() -> None:
    op.drop_index("ix_runs_recruiter_id", "runs")
    for column in (
        sa.Column("wording_sha256", sa.Text()),
        sa.Column("group", sa.Text()),
        sa.Column("headphone_answers", sa.JSON()),
        sa.Column("started_at", sa.Double()),
        sa.Column("assignment", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("too_fast", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("screened_out_by", sa.Text()),
    ):
        op.add_column("runs", column)
    op.execute("UPDATE runs SET screened_out_by = 'headphones' WHERE ending = 'screened_out'")
    op.execute("UPDATE runs SET started_at = consented_at WHERE trial_count IS NOT NULL")

    connection = op.get_bind()
    runs = sa.table("runs", sa.column("assignment", sa.JSON()), *map(sa.column, FACTORS))
    cells = sa.select(*runs.c[FACTORS]).where(runs.c.subset.is_not(None)).distinct()
    for cell in connection.execute(cells).all():
        assignment = dict(zip(FACTORS, cell, strict=True))
        connection.execute(runs.update().filter_by(**assignment).values(assignment=assignment))

    with op.batch_alter_table("runs", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.create_foreign_key(
            "fk_runs_wording_sha256", "wordings", ["wording_sha256"], ["sha256"]
        )
        for factor in FACTORS:
            table.drop_column(factor)


def _upgrade_trials() -> None:
    op.alter_column("trials", "rating", new_column_name="response")
    # With 0, a run that is under way is never judged by a rule that came after its start.
    op.add_column(
        "trials", sa.Column("earliest_seconds", sa.Double(), nullable=False, server_default="0")
    )


def _keep_no_samples(table: str, but: set[str]) -> None:
    """PostgreSQL copies values into its statistics, where erasing would not reach them."""
    for column in sa.inspect(op.get_bind()).get_columns(table):
        if column["name"] not in but:
            op.execute(f'ALTER TABLE {table} ALTER "{column["name"]}" SET STATISTICS 0')
