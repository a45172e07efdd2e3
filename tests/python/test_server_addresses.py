"""Addresses that are mistyped, or written for another client."""

import traceback
from contextlib import contextmanager
from pathlib import Path

import pytest
from bitsift import Bitmap, BloomFilter, Guard
from bitsift._address import parse_address
from bitsift._server import connect
from mistyped import mistyped_addresses
from servers import Server

import redis


@contextmanager
def refusal(kind, words):
    """Nothing that a traceback would show may have a part of the password."""
    with pytest.raises(kind, match=words) as caught:
        yield
    error = caught.value
    while error:
        shown = repr(error) + "".join(traceback.format_exception_only(error))
        assert "s3c" not in shown and "r3t" not in shown
        error = error.__cause__ or error.__context__


def test_no_form_of_address_gets_its_password_shown(shared):
    for address in mistyped_addresses(shared):
        with refusal(ValueError, r"redis://\[USER:PASSWORD@\]"):
            Guard(address, print)


def test_an_address_in_place_of_a_file_is_not_shown(shared):
    for address in [shared.address("seen", ":s3cr3t@"), *mistyped_addresses(shared)]:
        for given in (address, address.encode(), Path(address)):
            for call in (BloomFilter.open, Bitmap.open):
                with refusal(FileNotFoundError, "looks like an address"):
                    call(given)
    with refusal(FileNotFoundError, "looks like an address"):
        BloomFilter(10).save(shared.address("seen", ":s3cr3t@"))
    with refusal(FileNotFoundError, "missing.bsf"):
        BloomFilter.open("missing.bsf")


@pytest.mark.parametrize("password", ["s3c@r3t", "s3c/r3t", "s3c?r3t#", "s3c:r3t=", "s3c r%t"])
def test_a_password_needs_no_escapes(password):
    address = parse_address(f"redis://:{password}@h.test/seen")
    assert (address.host, address.key, address.password) == ("h.test", b"seen", password)
    assert "s3c" not in repr(address) + repr(parse_address("redis://s3cr3t@h.test/seen"))


def test_a_password_that_is_no_utf8_gets_into_no_exception():
    assert parse_address("redis://:s3c%der3t@h.test/seen").password == "s3c\ufffdr3t"


@pytest.mark.parametrize(("path", "key"), [("2/urls", "urls"), ("2", "KEY")])
def test_a_database_number_in_the_path_is_refused_with_both_ways_out(path, key):
    ways_out = f"BITSIFT_REDIS_DB=2 and give redis://h.test/{key};.* redis://h.test/%3{path}$"
    with refusal(ValueError, ways_out):
        parse_address(f"redis://:s3cr3t@h.test/{path}")
    assert parse_address(f"redis://h.test/%3{path}").key == path.encode()
    assert parse_address("redis://h.test/urls%3Fdb=3").key == b"urls?db=3"


def test_a_failed_login_gives_its_real_cause(shared):
    shared("CONFIG SET requirepass s3cr3t maxclients 1")
    with refusal(redis.ConnectionError, "max number of clients"):
        connect(parse_address(shared.address("seen", ":s3cr3t@")))
    old = Server("debian", "--rename-command", "HELLO", "")
    try:
        with refusal(redis.ResponseError, "Redis 7.0 or later"):
            connect(parse_address(old.address("seen", ":s3cr3t@")))
    finally:
        old.remove()
