"""The engine leaves the process to its caller, as its object files show."""

import re
import subprocess

from support import BUILD

ENGINE = BUILD / "engine/libbitsift_engine.a"
TOOL = BUILD / "cli/libbitsift_tool.a"
FORBIDDEN = re.compile(
    r"_{0,2}(exit|Exit|quick_exit|abort|assert_fail|atexit|raise|kill|sigaction|(sysv_)?signal"
    r"|sigprocmask|stderr|stdout|v?printf(_chk)?|puts|putchar|perror|errx?|warnx?"
    r"|setrlimit|umask|chdir|setenv|setlocale|mallopt)(64)?"
)


def forbidden_in(archive):
    names = subprocess.check_output(["nm", "--undefined-only", "-j", archive], text=True).split()
    return {name for name in names if FORBIDDEN.fullmatch(name)}


def variables_in(archive):
    table = subprocess.check_output(["objdump", "--syms", archive], text=True)
    found = re.findall(
        r" \.(t?data|t?bss)(?:\.rel(?:\.local)?)?\t\w+ +(?:\.hidden )?(\w\S*)$", table, re.M
    )
    return {name for _, name in found}


def test_it_never_exits_prints_or_handles_a_signal():
    assert forbidden_in(ENGINE) == set()
    assert {"_exit", "sigaction", "stderr"} <= forbidden_in(TOOL)


def test_its_only_variable_is_each_threads_own():
    assert variables_in(ENGINE) == {"this_thread"}
    assert "is_quiet" in variables_in(TOOL)
