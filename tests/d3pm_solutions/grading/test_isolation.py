"""The limits and the sandbox, tried on files and a server that the tests make for the purpose."""

import os
import socket
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from d3pm_solutions import material
from d3pm_solutions.grading.isolation import bubblewrap, launchers, limits
from d3pm_solutions.grading.isolation.launchers import Bare
from d3pm_solutions.grading.isolation.limits import Limits
from tests.support.submissions import BODY, HEAD, RIGHT, Work, marked, write_files

sandboxed = pytest.mark.skipif(
    bool(bubblewrap.why_unavailable()) and os.environ.get("CI") != "true",
    reason=bubblewrap.why_unavailable(),
)
OTHERS = {"unmask_probability": 3, "quiz_posterior": 1}


def doing(*lines):
    """A notebook whose first answer does this, and then gives the right result."""
    body = "".join(f"    {line}\n" for line in lines)
    return Work().write("posterior", f"import os, sys, time\n{HEAD}{body}{BODY}")


# What the answer does, the status that it gets, and what its feedback names.
FAILURES = {
    "deaf loop": (
        ["while True:", "    try: sum(range(10**12))", "    except BaseException: pass"],
        "timeout",
        "time limit",
    ),
    "sleep": (["time.sleep(1000)"], "timeout", "time limit"),
    "polling loop": (["while True: time.sleep(0.001)"], "timeout", "time limit"),
    "exit": (["exit()"], "error", "SystemExit"),
    "death": (["os._exit(0)"], "error", "exit or crash"),
    "segfault": (["import ctypes", "ctypes.string_at(0)"], "error", "exit or crash"),
    "allocation": (["np.ones(10**9)"], "error", "512 MB"),
    "recursion": (["posterior(x_t, x_0, Q_t, Qbar_prev)"], "error", "RecursionError"),
}


@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_costs_one_answer_and_is_named(case, conditions):
    lines, status, named = FAILURES[case]
    outcome = marked(doing(*lines), conditions)
    mark = outcome.marks["posterior"]
    assert outcome.points == {"posterior": 0, **OTHERS}
    assert mark.status == status
    assert named in "\n".join([mark.message, *mark.remarks])


@pytest.mark.parametrize("case", ["deaf loop", "death", "allocation"])
def test_the_same_holds_without_a_sandbox(case, conditions):
    outcome = marked(doing(*FAILURES[case][0]), replace(conditions, launcher=Bare()))
    assert outcome.points == {"posterior": 0, **OTHERS}
    assert outcome.marks["posterior"].status == FAILURES[case][1]


def test_without_a_sandbox_the_solutions_still_cannot_be_imported(conditions):
    work = Work().write("posterior", "from d3pm_solutions.dense import posterior")
    outcome = marked(work, replace(conditions, launcher=Bare()))
    assert (outcome.points["posterior"], outcome.status) == (0, "review")


def test_a_shell_command_runs_in_the_sandbox_and_nowhere_else(conditions, tmp_path):
    kept = write_files(tmp_path, {"kept": b""}) / "kept"
    work = Work().add(f"!rm {kept}\nx = !rm {kept}", before="posterior")
    work.add(f"%%bash\nrm {kept}", before="posterior")
    assert marked(work, replace(conditions, launcher=Bare())).points["posterior"] == 7
    assert kept.exists()
    work = doing("assert os.path.exists('made')").add("!touch made", before="posterior")
    assert marked(work, conditions).points["posterior"] == 7 * conditions.launcher.sandboxed


def test_the_lack_of_a_sandbox_is_explained(monkeypatch):
    monkeypatch.setattr(bubblewrap, "why_unavailable", lambda: "bubblewrap runs only on Linux")
    assert isinstance(launchers.launcher(Limits()), Bare)
    assert "only on Linux. Students' code runs as you" in launchers.unprotected()


def test_a_cell_that_never_reaches_its_definition_gives_the_cause(conditions):
    outcome = marked(Work().write("posterior", "while True:\n    pass"), conditions)
    assert outcome.points == {"posterior": 0, **OTHERS}
    assert outcome.marks["posterior"].status == "timeout"


def test_a_flood_of_output_is_cut_and_named_and_costs_nothing(conditions):
    mark = marked(doing("print('x' * 5_000_000)"), conditions).marks["posterior"]
    assert mark.points == 7
    assert "output" in mark.remarks[0]
    assert len(mark.card) < 10_000


@pytest.mark.parametrize(
    ("share", "awake", "charged"),
    [(1, True, 20), (0.05, True, 1), (0, False, 20), (0.05, False, 21), (0, True, 19)],
    ids=["computing", "queueing", "asleep", "dozing", "asleep where the system does not say"],
)
def test_only_computing_and_sleeping_are_charged(share, awake, charged, monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(limits, "time", clock)
    monkeypatch.setattr(
        limits, "usage", lambda _: limits.Usage({1: share * clock.now}, [0], 1, awake)
    )
    watch = limits.Watch(1, Limits())
    for _ in range(200):
        clock.now += 1.01 * limits.POLL_SECONDS
        watch.poll(waiting=True)
    assert watch.seconds == pytest.approx(charged, rel=0.1)


def test_an_answer_that_ignores_its_generator_gets_the_same_result_again(conditions):
    work = Work().write("posterior", HEAD + "    return np.random.rand(len(Q_t))")
    assert marked(work, conditions).result == marked(work, conditions).result


@pytest.mark.parametrize("reply", ['b\'{"status": "passed"}\\n\'', "b'[' * 13_000_000"])
def test_a_reply_that_is_no_outcome_earns_nothing(reply, conditions):
    work = doing(
        "for fd in range(3, 20):", f"    try: os.write(fd, {reply})", "    except OSError: pass"
    )
    outcome = marked(work, conditions)
    assert (outcome.points, outcome.status) == ({"posterior": 0, **OTHERS}, "review")


@sandboxed
def test_the_sandbox_shows_the_kit_and_nothing_private(conditions, tmp_path, monkeypatch):
    (tmp_path / "gradebook.db").write_text("marks", encoding="utf-8")
    parts = ["d3pm_solutions/dense.py", "d3pm_solutions/exercises", "d3pm_solutions/publishing"]
    parts += ["source", "translations", "release", "tests", ".git"]
    private = [str(tmp_path / "gradebook.db"), *(str(material.ROOT / part) for part in parts)]
    work = doing(
        "import course.checking.notebook",
        f"assert not [path for path in {private} if os.path.exists(path)]",
        "pids = [int(name) for name in os.listdir('/proc') if name.isdigit()]",
        "assert sorted(pids) == [1, os.getpid()]",
        "assert 'PYTEST_CURRENT_TEST' not in os.environ",
        "places = ['/', '/tmp', '/dev', np.__file__, course.__file__]",
        "assert not any(os.access(place, os.W_OK) for place in places)",
    )
    mark = marked(work, conditions).marks["posterior"]
    assert mark.points == 7, mark.message


@sandboxed
def test_the_sandbox_has_no_network(conditions):
    with socket.create_server(("127.0.0.1", 0)) as server:
        work = doing(
            "import socket", f"socket.create_connection({server.getsockname()}, 1).close()"
        )
        assert "ConnectionRefusedError" in marked(work, conditions).marks["posterior"].message
        assert marked(work, replace(conditions, launcher=Bare())).points["posterior"] == 7


@sandboxed
@pytest.mark.parametrize(
    ("lines", "named"),
    [
        (["for i in range(40): open(f'file{i}', 'wb').write(bytes(2**20))"], "disk"),
        (
            [
                "import subprocess",
                "[subprocess.Popen(['/bin/sleep', '20']) for _ in range(60)]",
                "time.sleep(1)",
            ],
            "processes",
        ),
    ],
)
def test_disk_and_processes_are_limited(lines, named, conditions):
    outcome = marked(doing(*lines), conditions)
    assert outcome.points == {"posterior": 0, **OTHERS}
    assert named in outcome.marks["posterior"].remarks[0]


@sandboxed
def test_one_student_leaves_nothing_for_the_next(conditions):
    leaves = "import subprocess\nopen('left', 'w')\nopen('/dev/shm/left', 'w')\nnp.left = 1\n"
    leaves += "subprocess.Popen(['/bin/sleep', '20'], start_new_session=True)\n"
    assert marked(Work().write("posterior", leaves + RIGHT), conditions).points["posterior"] == 7
    looks = doing(
        "assert not os.path.exists('left') and not os.listdir('/dev/shm')",
        "assert not hasattr(np, 'left')",
        "assert len([p for p in os.listdir('/proc') if p.isdigit()]) == 2",
    )
    mark = marked(looks, conditions).marks["posterior"]
    assert mark.points == 7, mark.message


@sandboxed
def test_a_package_that_is_installed_among_the_libraries_is_hidden_too(tmp_path, monkeypatch):

    site = write_files(
        tmp_path / "site-packages",
        {"d3pm_solutions/bundled/source/a": b"", "seen.py": b"", "class/marks": b""},
    )
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    listing = f"import os; print(*(f for *_, fs in os.walk({str(site)!r}) for f in fs))"
    sandbox = bubblewrap.command(Limits(), [site / "class"])
    assert subprocess.check_output([*sandbox, sys.executable, "-c", listing]).split() == [
        b"seen.py"
    ]
