"""What must hold after each fault, and the faults themselves."""

import random
import shutil
import signal
import time
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.faults.subject import CONCURRENCY, PROGRAMS_FILE, STARTING, SUMMING_UP
from benchmarks.faults.tables import differing_tables
from tests.support.disks import clear, fill

MOST_SECONDS_AFTER_CTRL_C = 2
_LONGEST_DELAY_SECONDS = 15
_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_ENDLESS_QUERY = "select sum(hash(range)) as n from range(10000000000000)"


@dataclass
class Undisturbed:
    earlier: dict
    """The tables of the small study, before it grew."""
    tables: dict
    stages: dict[str, tuple[float, float]]
    """Each stage's start and length in seconds, in order."""


@dataclass
class Record:
    lines: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    kills: Counter = field(default_factory=Counter)
    ctrl_c_seconds: dict[str, float] = field(default_factory=dict)
    most_lost: int = 0


class Drill:
    def __init__(self, subject, undisturbed, seed):
        self._subject, self._undisturbed = subject, undisturbed
        self._chance = random.Random(seed)
        self._had_results = subject.study.warehouse.exists()
        self.record = Record()

    def kills(self, wanted):
        """Kill a run, kill its resumption further on, and so on."""
        for ending in self._chain(wanted, self._subject.kill):
            self.record.kills[ending.stage] += 1
            self._inspect(f"a kill in {ending.stage}", ending, -signal.SIGKILL, "", CONCURRENCY)

    def ctrl_c(self, wanted):
        for ending in self._chain(wanted, self._subject.press_ctrl_c):
            self._inspect_ctrl_c(ending.stage, ending)

    def ctrl_c_in_long_calls(self):
        subject, folder = self._subject, self._subject.study.path

        def press(where, has_begun, cpu_seconds, *command):
            aim = self._after_work(has_begun, cpu_seconds)
            self._inspect_ctrl_c(where, subject.run(aim, subject.press_ctrl_c, command))

        press("a long query", lambda: subject.has_loaded("duckdb"), 1, "sql", _ENDLESS_QUERY)
        self._add_own_model("endless", _ENDLESS_QUERY)
        is_running = lambda: any(folder.glob(".dbt/**/endless.sql"))  # noqa: E731
        press("a long query of dbt's", is_running, 1.5, "dbt", "run", "--select", "endless")
        shutil.rmtree(folder / "models")
        subject.write_one_for_dibs()
        press("JAX", lambda: subject.has_loaded("jaxlib"), 2.5, "run")
        model = f'[[models]]\nname = "m"\nprovider = "huggingface"\nmodel = "{_LOCAL_MODEL}"\n'
        subject.study.write(f"[design]\nintentions = []\n{model}", 4)
        stages_with_torch = set()

        def is_generating():  # The model is loaded in one stage, and writes in the next.
            if subject.has_loaded("libtorch"):
                stages_with_torch.add(subject.stage())
            return len(stages_with_torch) > 1

        press("a local model", is_generating, 2, "run")
        subject.write()

    def failing_data_test(self):
        tests = "models: [{name: blank, columns: [{name: n, data_tests: [not_null]}]}]"
        self._add_own_model("blank", "select null::int as n", tests)
        ending = self._subject.run()
        self._inspect("a failing data test", ending, 1, "not_null_blank_n", 0)
        kept = not differing_tables(self._subject.published(), self._undisturbed.earlier)
        self._require(kept and not self._subject.draft.exists(), "replies were not published")
        self.record.lines.append(
            f"A failing data test: status {ending.status}, and {len(ending.asked)} new replies "
            "published beside the previous marts."
        )
        shutil.rmtree(self._subject.study.path / "models")

    def full_disks(self):
        subject, publishing = self._subject, list(self._undisturbed.stages)[-2]
        study, temporary = subject.study.path.parent, subject.temporary
        moments = [
            (study, "before the run", lambda: True),
            (study, "while replies arrive", lambda: len(subject.asked()) > 30),
            (study, "while more replies arrive", lambda: len(subject.asked()) > 60),
            (temporary, "under a program", lambda: any(temporary.rglob(PROGRAMS_FILE))),
            (temporary, "under semgrep", lambda: any(temporary.rglob("0.py"))),
            (study, "in dbt", lambda: any(subject.draft.glob("dbt/run"))),
            (study, "at publishing", lambda: subject.stage() == publishing),
        ]
        for disk, moment, aim in moments:
            asked_before = []

            def strike(disk=disk, asked_before=asked_before):
                with subject.held_still():
                    fill(disk)
                asked_before.append(len(subject.asked()))

            ending = subject.run(aim, strike)
            title = f"{'Study' if disk == study else 'Temporary'} disk full {moment}"
            # Publishing is a rename, and may find all the room it needs inside the draft.
            is_done = ending.stage == publishing and ending.status == 0
            status, words = (0, "") if is_done else (3, "the disk is full")
            lost = self._inspect(title, ending, status, words, 0)
            clear(disk)
            self.record.lines.append(
                f"{title}: status {ending.status}, {len(ending.asked) - sum(asked_before)} "
                f"requests sent afterwards, {lost} replies lost."
            )

    def finish(self):
        ending = self._subject.run()
        self._inspect("the next run", ending, 0, "", 0)
        differing = differing_tables(self._subject.published(), self._undisturbed.tables)
        self._require(not differing, f"the next run's tables differ: {differing}")
        self._require(not self._subject.draft.exists(), "the next run left a draft")
        asked = self._subject.server.times_asked()
        n_tables = len(self._undisturbed.tables)
        self.record.lines.append(
            f"The next run: status {ending.status}, {n_tables - len(differing)} of {n_tables} "
            f"tables as undisturbed. {asked.total() - len(asked)} of {len(asked)} requests were "
            "sent again."
        )

    def _chain(self, wanted, strike):
        """Yield runs, each struck in the first stage that is still owed a strike."""
        wanted, stages = Counter(wanted), self._undisturbed.stages
        tried = set()
        while wanted := +wanted:
            deadlines, share = {}, self._chance.random() / 2

            def aim(wanted=wanted, deadlines=deadlines, share=share):
                stage = self._subject.stage()
                if stage == STARTING and self._subject.cpu_seconds() < 0.3:
                    return False  # Python itself is still starting.
                if wanted[stage] and stage not in deadlines:
                    # A short stage is struck at once, or it would be over.
                    seconds = share * max(0, stages[stage][1] - 0.5) / wanted[stage]
                    seconds = min(seconds, _LONGEST_DELAY_SECONDS)
                    deadlines[stage] = time.monotonic() + seconds
                is_due = any(time.monotonic() >= each for each in deadlines.values())
                return is_due or stage == SUMMING_UP

            ending = self._subject.run(aim, strike)
            if ending.stage is None or ending.status == 0:  # It ended by itself.
                self._inspect("an unstruck run", ending, 0, "", 0)
                return
            yield ending
            aimed_at = next(iter(deadlines), None)
            if aimed_at == ending.stage or aimed_at in tried:  # A miss gets one more try.
                wanted[aimed_at] -= 1
            tried.add(aimed_at)
            if ending.stage == SUMMING_UP:
                return
            if ending.stage in stages:  # Strikes at stages that did not come up move on to here.
                passed = [each for each in +wanted if stages[each] < stages[ending.stage]]
                missed = sum(wanted.pop(each) for each in passed if each not in deadlines)
                wanted[ending.stage] += missed

    def _after_work(self, has_begun, cpu_seconds):
        began_at = []

        def aim():
            time.sleep(0.1)
            if not began_at and has_begun():
                began_at.append(self._subject.cpu_seconds())
            return began_at and self._subject.cpu_seconds() > began_at[0] + cpu_seconds

        return aim

    def _add_own_model(self, name, sql, yaml="models: []"):
        (models := self._subject.study.path / "models").mkdir()
        (models / f"{name}.sql").write_text(sql)
        (models / f"{name}.yml").write_text(yaml)

    def _inspect_ctrl_c(self, where, ending):
        title, times = f"Ctrl-C in {where}", self.record.ctrl_c_seconds
        times[where] = max(times.get(where, 0), ending.seconds)
        self._require(ending.seconds < MOST_SECONDS_AFTER_CTRL_C, f"{title} was slow")
        self._inspect(title, ending, 3, "Stopped.", CONCURRENCY)
        last_words = ending.said.partition("Stopped.")[2]
        self._require(last_words.count("\n") <= 1, f"{title} went on: {last_words}")

    def _inspect(self, title, ending, status, words, most_lost):
        """Check what a run has left, and return the number of replies that were lost."""
        self._require(
            ending.status == status and words in ending.said and "Traceback" not in ending.said,
            f"{title} (struck in {ending.stage}): status {ending.status}, after\n"
            + ending.said[-3000:],
        )
        self._require(not ending.left_behind, f"{title} left {ending.left_behind}")
        published = self._subject.published()
        whole = (self._undisturbed.earlier, self._undisturbed.tables)
        least = min((differing_tables(published, tables) for tables in whole), key=len)
        is_first = not (published or self._had_results)
        self._require(is_first or not least, f"{title}: published tables differ: {least}")
        self._had_results |= bool(published)
        lost = self._subject.unstored(ending.asked)
        self._require(max(lost.values(), default=0) <= most_lost, f"{title} lost {dict(lost)}")
        self.record.most_lost = max([self.record.most_lost, *lost.values()])
        return lost.total()

    def _require(self, holds, complaint):
        if not holds:
            self.record.failures.append(complaint)
