"""Small sets of release 0.2, made of edits that later releases refuse or read otherwise.

They are frozen in files, in pickles and in a server's log, with what they answered to the probes.
"""

from typing import NamedTuple


class Edited(NamedTuple):
    options: dict  # by the library's names
    edits: list  # each a verb and its keys
    probes: list


def words(text):
    return text.encode("latin-1").split()


NO_DOMAINS = words("com Email 10.1 spammer@gmail.com")
BLOCKING = [
    ("add", [*NO_DOMAINS, *words("org net biz 10.2 10.3 bob@b.example c.example d.example")]),
    ("allow", words("org 10.2 info ann@c.example eve@d.example ok.com")),
    ("unallow", words("info 10.2 eve@d.example")),
]
REMOVING = [*BLOCKING, ("remove", words("net 10.3 bob@b.example Email"))]
HOSTS = NO_DOMAINS + words(
    "a.com ok.com a.ok.com a.email gmail.com ann@gmail.com org a.org net a.net a.biz a.info "
    "10.2 10.3 10.1.2.3 10.2.3.4 10.3.4.5 b.example bob@b.example c.example ann@c.example "
    "bob@c.example d.example eve@d.example e.example"
)
# Words in GBK and Latin-1. Some differ only in a byte that is also an ASCII letter.
NOT_UTF_8 = words("\x81A \x81a \x82B \x82b \xb0\xa1 \xb0\xa2 Stra\xdfe STRA\xdfE caf\xe9 CAF\xc9")
FOLDING = [
    ("add", [*NOT_UTF_8[::2], b"Plain", "\u00c9T\u00c9".encode()]),
    ("allow", words("\x82b \xff\xfe caf\xe9")),
    ("unallow", words("CAF\xe9")),
]
FOLDED = [*NOT_UTF_8, b"\xff\xfe", b"pLAIN", "\u00e9t\u00e9".encode()]
URLS = [
    b"https://a.example/" + rest
    for rest in (
        *(b"#/users/1", b"#/users/2", b"#!/a", b"#!/b", b"", b"#top"),
        *(b"x,Issue #1", b"x,Issue #2", b"x,Issue ", b"x,Issue"),
        *(b"y,Issue #1", b"y,Issue #2", b"z#/1", b"z#/2", b"z"),
        *(b"q?b=1&a=2", b"q?a=2&b=1", b"t?utm_source=x", b"t", b"T"),
    )
]
BROWSING = [
    ("add", [URLS[n] for n in (0, 2, 6, 10, 11, 12, 13, 15, 17)]),
    ("allow", [URLS[11], URLS[13]]),
]
MAIL = words("Bob@X.example bob@x.example ann@x.example ann+a@x.example x.example eve@y.example")
NUMBERS = [b"%d" % n for n in range(200)]
ROOMY = {"capacity": 100, "error_rate": 1e-6}
TABLE = {**ROOMY, "structure": "table"}


def counted(options, count):
    return Edited(options, [("add", NUMBERS[:count]), ("allow", NUMBERS[:1])], NUMBERS)


EDITED = {
    "hosts": Edited({**ROOMY, "keys": "domain"}, BLOCKING, HOSTS),
    "hosts-table": Edited({**TABLE, "keys": "domain"}, REMOVING, HOSTS),
    "senders": Edited({**ROOMY, "keys": "access"}, BLOCKING, HOSTS),
    "senders-table": Edited({**TABLE, "keys": "access"}, REMOVING, HOSTS),
    "mail": Edited({**ROOMY, "keys": "email"}, [("add", MAIL[:3]), ("allow", MAIL[2:3])], MAIL),
    "folded": Edited({**ROOMY, "ignore_case": True}, FOLDING, FOLDED),
    "folded-table": Edited(
        {**TABLE, "ignore_case": True}, [*FOLDING, ("remove", [b"\x81a"])], FOLDED
    ),
    "pages": Edited({**ROOMY, "keys": "url"}, BROWSING, URLS),
    **{
        f"pages-{flag}": Edited({**ROOMY, "keys": "url", flag: True}, BROWSING, URLS)
        for flag in ("keep_routes", "sort_query", "drop_tracking", "ignore_case")
    },
    "no-rate": counted({"capacity": 100, "max_bytes": 192}, 90),
    "small-classic": counted({"structure": "classic", "capacity": 100, "error_rate": 1e-9}, 100),
    **{
        f"table-of-{capacity}": counted(
            {"structure": "table", "capacity": capacity, "error_rate": 0.1}, 60
        )
        for capacity in (1, 2, 3, 10)
    },
}
