"""The finished jobs whose records count as seen."""

import errno
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ._work_folder import Plan, Purpose, WorkFolder, outputs_of


class Earlier(NamedTuple):
    folder: WorkFolder
    plan: Plan

    @property
    def key_files(self) -> list[str]:
        return [self.folder / name for name in self.plan["key_files"]]


def _open(path: str) -> Earlier:
    folder = WorkFolder(path)
    plan = folder.read_plan()
    if not plan or not plan["recipe"]:
        raise ValueError(f"{path}: has no kept work; earlier takes the work_dir of a dedup")
    if not plan["is_finished"]:
        raise ValueError(f"{path}: its job is not finished; make that call again first")
    job = Earlier(folder, plan)
    for file in job.key_files:
        if not os.path.exists(file):
            raise FileNotFoundError(errno.ENOENT, "it is missing; make its job's call again", file)
    return job


def find_earlier(paths: Iterable[str], warn: Callable[[str], None] | None) -> list[Earlier]:
    """With the jobs that those were run against, each before the ones that followed it.

    One of those that is gone is an error, unless there is a way to warn of it. One that was redone
    counts as it is now if it is given.
    """
    given = {job.plan["id"]: job for job in map(_open, paths)}
    found: dict[str, Earlier] = {}

    def follow(job: Earlier) -> None:
        plan = job.plan
        for its_id, path in zip(plan["purpose"]["earlier"], plan["earlier_folders"], strict=True):
            if its_id in found:
                continue
            there = None if its_id in given else WorkFolder(path).read_plan()
            if its_id in given or (there and there["id"] == its_id):
                found[its_id] = given.get(its_id) or _open(path)
                continue
            if there and there["id"] in given:
                found.setdefault(there["id"], given[there["id"]])
                continue
            loss = f"{job.folder.path}: was run against work that is no longer in {path}"
            if not warn:
                what = "that folder, if its job was only redone," if there else "its new place"
                raise ValueError(
                    f"{loss}; give {what} in earlier too, or skip_missing=True to go without it"
                )
            warn(f"{loss}, so the records of that count as new")
        found.setdefault(plan["id"], job)

    for job in given.values():
        follow(job)
    return list(found.values())


def require_agreement(job: Earlier, recipe: str, purpose: Purpose, owned: Purpose | None) -> None:
    if job.plan["recipe"] != recipe:
        raise ValueError(
            f"{job.folder.path}: compares {job.plan['recipe']}, and this call {recipe}; give it "
            "the options that its job had"
        )
    done = {(path, *status) for path, name, *status in job.plan["purpose"]["files"] if name}
    for path, name, *status in purpose["files"]:
        if name and (path, *status) in done:
            raise ValueError(
                f"{path}: is an input of the job in {job.folder.path} too, so all its records "
                "would be dropped; name only the new inputs"
            )
    shared = outputs_of(job.plan["purpose"]) & outputs_of(purpose)
    for path in sorted(shared - outputs_of(owned) if owned else shared):
        if os.path.exists(path):
            raise ValueError(
                f"{path}: is an output of the job in {job.folder.path}, whose records would be "
                "lost; give another output_dir"
            )
