"""`info` on a set in a server, which must not read all of a large filter."""

import pytest
from servers import describe
from support import info, lines, output


@pytest.mark.parametrize(
    "options", ["-n 1M -p 1e-15", "-n 1M -p 1e-12 --layout classic", "-n 100k -p 1e-12"]
)
@pytest.mark.slow
def test_a_large_filter_is_told_from_a_sample(one_server, options):
    address = one_server.address("s")
    output(f"create {options} --keys int s.bsf -", lines(range(1_000_000)))
    output(f"copy s.bsf {address}")
    exact = info("s.bsf")
    assert float(describe(one_server, "s", "MEASURE")["fill"]) == exact["fill"]
    one_server("CONFIG SET slowlog-log-slower-than 0")
    one_server("SLOWLOG RESET")
    told = info(address)
    assert "MEASURE" not in one_server("SLOWLOG GET 100")
    assert told.pop("sampled") and told["fill"] != exact["fill"]
    assert told.pop("fill") == pytest.approx(exact.pop("fill"), rel=0.01)
    rate = exact.pop("current_error_rate")
    assert told.pop("current_error_rate") == pytest.approx(rate, rel=0.2, abs=0)
    assert told == exact
    assert output(f"info {address}").count(b"(from a sample)") == 2


@pytest.mark.parametrize("options", ["-n 1000", "-n 2M --layout table", "-n 2M --window 1d"])
def test_any_other_set_is_told_exactly(one_server, options):
    output(f"create {options} s.bsf -", lines(range(1000)))
    output(f"copy s.bsf {one_server.address('s')}")
    assert info(one_server.address("s")) == info("s.bsf")
