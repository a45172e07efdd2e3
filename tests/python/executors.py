"""Executors that treat their tasks as a cluster may, and corpora to give them."""

import json
import os
import pickle
import random
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from bitsift._tasks import Step
from support import output, pack, write
from texts import Writer, json_lines

STEPS = [Step.DEAL, Step.SETTLE, Step.WRITE]


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def one_machine(arguments, command="dedup"):
    folder = f"one-{random.getrandbits(64)}"
    output(f"{command} {arguments} --output-dir {folder} --quiet")
    return tree(folder)


def write_files(folder, texts, count, suffixes=("", ".zst", ".gz")):
    os.makedirs(f"{folder}/deep", exist_ok=True)
    for number in range(count):
        own = texts[len(texts) * number // count : len(texts) * (number + 1) // count]
        suffix = suffixes[number % len(suffixes)]
        program = {"": "cat", ".zst": "zstd", ".gz": "gzip"}[suffix]
        name = f"{folder}/{'deep/' * (number < 2)}part-{number:03}.jsonl{suffix}"
        write(name, pack(program, json_lines(own)))
    return folder


def write_corpus(folder="corpus", documents=1500, files=7, seed=1):
    return write_files(folder, Writer(seed).corpus(documents), files)


def matches_in(folder):
    lines = (line for _, data in sorted(tree(folder).items()) for line in data.splitlines())
    return [tuple(json.loads(line).values()) for line in lines]


def step_of(order):
    return order.call.task["step"]


class Inline:
    """Does each task at once, and notes its step. `before` may raise in its place."""

    def __init__(self, before=lambda order: None):
        self.before, self.steps = before, []

    def submit(self, function, order):
        future = Future()
        try:
            self.before(order)
            self.steps.append(step_of(order))
            future.set_result(function(pickle.loads(pickle.dumps(order))))
        except Exception as error:
            future.set_exception(error)
        return future


class Lost(Exception):
    pass


def failing_in(step, after=1):
    """Its tasks of that step fail, but for the first few."""

    def before(order):
        if step_of(order) == step and executor.steps.count(step) >= after:
            raise Lost

    executor = Inline(before)
    return executor


class Unruly:
    """Runs a step's tasks twice at once in a shuffled order, beside some of earlier steps."""

    def __init__(self, seed, submit=None):
        self.random = random.Random(seed)
        self.pool = ThreadPoolExecutor(4)
        self.start = submit or self.pool.submit
        self.tasks, self.old_tasks = [], []

    def submit(self, function, order):
        self.tasks.append((function, order, Future()))
        return self.tasks[-1][2]

    @contextmanager
    def batch(self):
        yield
        tasks = self.tasks + self.random.sample(self.old_tasks, len(self.old_tasks) // 2)
        self.random.shuffle(tasks)
        runs = [(self.start(f, order), self.start(f, order), own) for f, order, own in tasks]
        for first, second, own in runs:
            assert first.result() == second.result()
            if not own.done():
                own.set_result(first.result())
        self.old_tasks += self.tasks
        self.tasks = []
