"""Prints the man page, made from the tool's help:

    python3 scripts/man-page.py build/bitsift > packaging/bitsift.1

The page is committed, so that a cross build need not run the tool. A test keeps it current.
"""

import re
import subprocess
import sys


def help_of(*command: str) -> str:
    return subprocess.check_output([sys.argv[1], *command, "--help"], text=True)


def roff(text: str) -> str:
    """Keeps the characters that a shell needs from turning into typographic ones."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    return re.sub(r"(?m)^\.", r"\\&.", "".join(escapes.get(each, each) for each in text))


def print_paragraph(text: str) -> None:
    heading, _, rest = text.partition("\n")
    if heading.startswith("Example"):
        print(".PP", ".EX", roff(re.sub(r"(?m)^  ", "", rest)), ".EE", sep="\n")
    else:
        print(".PP", roff(text), sep="\n")


def print_command(name: str) -> dict[str, str]:
    """Returns the command's options, each with its help."""
    text, table = help_of(name).split("\nOptions:\n")
    usage, *paragraphs = re.split(r"\n\n|\n(?=Examples?:)", text.strip())
    print(".SS", roff(usage.removeprefix("Usage: ").strip()))
    for paragraph in paragraphs:
        print_paragraph(paragraph)
    options = dict(re.findall(r"(?m)^ +(-.*?)  +(.*)", table))
    names = (r"\%" + roff(re.findall(r"-[a-z-]+", option)[-1]) for option in options)
    print(".PP\nOptions:", ",\n".join(names) + ".")
    return options


def main() -> None:
    title, usage, commands, examples, *notes = help_of().strip().split("\n\n")
    print(r".\" Made by scripts/man-page.py from the tool's help.")
    print('.TH BITSIFT 1 "" bitsift', ".nr HY 0", ".nh", ".ad l", sep="\n")
    print(".SH NAME", roff(title.replace(":", " -", 1)), sep="\n")
    print(".SH SYNOPSIS", roff(usage.removeprefix("Usage: ")), sep="\n")
    print(".SH DESCRIPTION")
    sections = {}
    for note in notes:
        if labelled := re.fullmatch(r"([A-Z][a-z ]+): (.*)", note, re.DOTALL):
            sections[labelled[1].upper()] = labelled[2]
        else:
            print_paragraph(note)
    print_paragraph(examples)

    print(".SH COMMANDS")
    options: dict[str, str] = {}
    for line in commands.splitlines()[1:]:
        options |= print_command(line.split()[0])
    print(".SH OPTIONS")
    for option in sorted(options, key=lambda option: option.split("--")[-1].lstrip("-")):
        print(".TP", rf"\fB{roff(option)}\fR", roff(options[option]), sep="\n")
    for heading, text in sections.items():
        print(f".SH {heading}", roff(text), sep="\n")


main()
