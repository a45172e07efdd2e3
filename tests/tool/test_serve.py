"""The socketmap server, through Postfix's own postmap and through plain sockets."""

import os
import random
import resource
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address, ip_network
from pathlib import Path

import pytest
from support import (
    BUILD,
    ODD_SENDERS,
    PATIENCE,
    ROOT,
    lines,
    output,
    read,
    read_line,
    refused,
    run,
    started,
    write,
)

POSTFIX = ROOT / "build-servers/postfix"
LISTED, UNLISTED = b"OK REJECT listed", b"NOTFOUND "


def postmap(table, *keys):
    Path("postfix").mkdir(exist_ok=True)
    write(
        "postfix/main.cf", b"mail_owner = daemon\nsetgid_group = mail\ncompatibility_level = 3.6\n"
    )
    os.utime("postfix/main.cf", (0, 0))  # or Postfix waits for it to settle
    return subprocess.run(
        [POSTFIX / "usr/sbin/postmap", "-c", "postfix", "-q", "-", table],
        input=lines(keys),
        capture_output=True,
        env={"LD_LIBRARY_PATH": POSTFIX / "usr/lib/postfix"},
        timeout=PATIENCE,
    )


def address_of(server):
    return read_line(server.stderr).decode().split("listening on ")[1].strip()


@contextmanager
def serving(where="inet:127.0.0.1:0", **options):
    if not os.path.exists("s.bsf"):
        output("create s.bsf --keys domain -", b"spam.example\n")
    with started(f"serve s.bsf --socketmap {where}", **options) as server:
        yield address_of(server)
        server.terminate()
        assert server.wait(PATIENCE) == 0


def connect(address):
    return socket.create_connection(("127.0.0.1", int(address.split(":")[-1])), PATIENCE)


def netstring(payload):
    return b"%d:%s," % (len(payload), payload)


def look_up(client, key):
    client.sendall(netstring(b"bl " + key))
    return client.recv(4096).split(b":", 1)[1][:-1]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["inet:127.0.0.1:0", "unix:socket"])
def test_the_example_answers_postmap(where):
    write("spam", "spam.example\nb\u00fccher.example\n".encode())
    write("good", b"ok.spam.example\n")
    command = [ROOT / "examples/blocklist.sh", "spam", "good", "s.bsf", where]
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    listed = ["spam.example", "Bob@Mail.SPAM.example", '"a b"@xn--bcher-kva.example']
    for _ in range(2):  # the second finds the socket that the first left
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, env=environment, bufsize=0
        ) as server:
            try:
                table = f"socketmap:{address_of(server)}:bl"
                result = postmap(table, "<>", "ok.spam.example", *listed, "other.example")
            finally:
                server.kill()
        rejected = lines(f"{key}\tREJECT this domain is listed" for key in listed)
        assert result.stdout == b"ok.spam.example\tDUNNO\n" + rejected


@pytest.mark.slow
def test_an_access_list_answers_as_postfixs_own_table_does():
    table = ["eve@mail.example REJECT", "192.0.2.1 REJECT", "sales@ REJECT", "ok.example OK"]
    write("access", lines(table))
    run("create s.bsf --keys access -p 1e-9 access")
    keys = ["Eve@Mail.example", "ann@mail.example", "192.0.2.1", "192.0.2.2", "sales@"]
    with serving("inet:127.0.0.1:0 --reply REJECT") as address:
        ours = postmap(f"socketmap:{address}:bl", *keys).stdout
    assert ours.count(b"\n") == 3 and ours == postmap("texthash:access", *keys).stdout


def smtp_reply_codes(table, clients):
    """What Postfix's own smtpd says to each client, which is a name and an address."""
    settings = {
        "mail_owner": "daemon",
        "setgid_group": "mail",
        "compatibility_level": 3.6,
        "queue_directory": Path.cwd(),
        "myhostname": "mx.test",
        "inet_interfaces": "127.0.0.1",
        "inet_protocols": "ipv4",
        "mynetworks": "127.0.0.1",
        "alias_maps": "",
        "local_recipient_maps": "",
        "smtpd_peername_lookup": "no",
        "smtpd_delay_reject": "no",
        "smtpd_authorized_xclient_hosts": "127.0.0.1",
        "smtpd_client_restrictions": f"check_client_access {table}",
    }
    write("main.cf", lines(f"{name} = {value}" for name, value in settings.items()))
    os.utime("main.cf", (0, 0))
    smtpd = [POSTFIX / "usr/lib/postfix/sbin/smtpd", "-S", "-u", "-n", "smtp", "-t", "inet"]
    environment = {"LD_LIBRARY_PATH": POSTFIX / "usr/lib/postfix", "MAIL_CONFIG": Path.cwd()}
    for name, address in clients:
        with ExitStack() as stack:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            client = stack.enter_context(socket.create_connection(listener.getsockname(), PATIENCE))
            with listener.accept()[0] as end:
                process = subprocess.Popen(smtpd, stdin=end, stdout=end, env=environment)
            stack.enter_context(process)
            stack.callback(process.kill)
            replies = stack.enter_context(client.makefile("rb"))
            assert replies.readline().startswith(b"220")
            client.sendall(f"XCLIENT NAME={name} ADDR={address}\r\n".encode())
            yield int(replies.readline()[:3])


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="for other users, smtpd checks no client")
def test_an_allowed_name_keeps_smtpd_from_trying_the_clients_address():
    write("access", lines(["mail.partner.example OK", "192.0.2 REJECT"]))
    run("create s.bsf --keys access access")
    clients = [(f"{name}.example", "192.0.2.7") for name in ["mail.partner", "other"]]
    with serving() as address:
        ours = list(smtp_reply_codes(f"socketmap:{address}:bl", clients))
    assert ours == list(smtp_reply_codes(f"texthash:{Path.cwd()}/access", clients)) == [220, 554]


@pytest.mark.slow
def test_networks_answer_as_postfixs_own_table_does():
    rng = random.Random(1)
    bases = [ip_address(rng.randbytes(size)) for size in [4, 16] * 30]
    networks = [ip_network((base, rng.randint(8, base.max_prefixlen)), False) for base in bases]
    write("networks", lines(f"{network} REJECT" for network in networks))
    output("create s.bsf --keys access -p 1e-9 networks")
    keys = [type(base)(int(base) ^ 1 << rng.randrange(base.max_prefixlen)) for base in bases * 20]
    with serving("inet:127.0.0.1:0 --reply REJECT") as address:
        ours = postmap(f"socketmap:{address}:bl", *keys).stdout
    assert 300 < ours.count(b"\n") < 900 and ours == postmap("cidr:networks", *keys).stdout


def test_hits_are_logged_as_text_on_one_line():
    output("create s.bsf --keys domain -", b"spam.example\n")
    with started("serve s.bsf --socketmap inet:127.0.0.1:0 --log-hits") as server:
        with connect(address_of(server)) as client:
            assert look_up(client, b"a@good.example") == UNLISTED
            assert look_up(client, b"a\nb@x.spam.example") == LISTED
        assert read_line(server.stderr) == (
            b"bitsift: hit: 'a\\x0ab@x.spam.example' by parent 'spam.example'\n"
        )


def test_600_connections_follow_every_change():
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024))

    with serving(preexec_fn=few_descriptors) as address, ExitStack() as stack:
        clients = [stack.enter_context(connect(address)) for _ in range(600)]
        for change, expected in [
            ("verify s.bsf", UNLISTED),
            ("add s.bsf -k new.example", LISTED),
            ("allow s.bsf -k new.example", b"OK DUNNO"),
            (f"create --force s.bsf {write('list', b'new.example')} --allow /dev/null", LISTED),
        ]:
            output(change)
            assert {look_up(client, b"a@new.example") for client in clients} == {expected}


def test_running_out_of_descriptors_only_delays_the_last_clients():
    with serving(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
    ) as address:
        clients = [connect(address) for _ in range(60)]
        for client in clients:
            with client:
                assert look_up(client, b"spam.example") == LISTED


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["page", "cut short", "deleted"])
def test_a_damaged_set_is_temp_until_it_is_mended(damage):
    with serving() as address, connect(address) as client:
        whole = read("s.bsf")
        write("bad", whole[:-1] + (bytes([whole[-1] ^ 1]) if damage == "page" else b""))
        os.rename("bad", "s.bsf")
        if damage == "deleted":
            os.remove("s.bsf")
        for key in (b"spam.example", b"other.example"):
            assert look_up(client, key).startswith(b"TEMP ")
        assert b"temporary error" in postmap(f"socketmap:{address}:bl", "other.example").stderr
        os.rename(write("mended", whole), "s.bsf")
        assert look_up(client, b"spam.example") == LISTED


def test_a_bad_client_costs_only_its_own_connection():
    with serving() as address, connect(address) as good, connect(address) as stalled:
        stalled.sendall(b"20:bl ")
        for request in [b"100001:", b"9" * 30, b"GET / HTTP/1.1\r\n", b"2:bl,", b"4:bl a;", b"0:,"]:
            with connect(address) as bad:
                bad.sendall(request)
                assert bad.makefile("rb").read().split(b":", 1)[1].startswith(b"PERM ")
            assert look_up(good, b"spam.example") == LISTED
        with connect(address) as deaf:
            deaf.settimeout(0.5)
            with pytest.raises(TimeoutError):
                while True:
                    deaf.sendall(netstring(b"bl spam.example") * 10_000)
            assert look_up(good, b"x" * 99_997) == UNLISTED
        assert stalled.recv(1) == b""
        assert look_up(good, b"spam.example") == LISTED


def test_requests_in_pieces_and_in_bulk():
    request = netstring(b"bl spam.example")
    with serving() as address, connect(address) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in request:
            client.send(bytes([byte]))
        client.sendall(request * 4999)
        client.shutdown(socket.SHUT_WR)
        assert client.makefile("rb").read() == netstring(LISTED) * 5000


def test_a_set_of_text_is_served_only_on_request():
    output("create s.bsf -", b"spam.example\n")
    refused("serve s.bsf --socketmap inet:127.0.0.1:0", "--keys domain", "--keys text")
    with serving("inet:127.0.0.1:0 --keys text") as address, connect(address) as client:
        assert look_up(client, b"spam.example") == LISTED


def test_mail_is_deferred_while_a_set_of_text_has_taken_the_lists_place():
    with serving() as address, connect(address) as client:
        for kind, reply in [("text", b"TEMP"), ("access", LISTED)]:
            run(f"create --force s.bsf --keys {kind} -", b"spam.example\n")
            assert look_up(client, b"bob@spam.example").startswith(reply)


def test_what_it_refuses_to_serve():
    output("create s.bsf --keys domain")
    refused("serve s.bsf", "--socketmap")
    refused("serve s.bsf --socketmap 0.0.0.0:0", "loopback")
    refused("serve s.bsf --socketmap 25", "inet:")
    refused("serve s.bsf --socketmap unix:socket --reply ''", "--reply")
    refused(f"serve s.bsf --socketmap unix:{write('mine', b'a')}", "in use")
    with serving("unix:socket"):
        refused("serve s.bsf --socketmap unix:socket", "in use")
    assert sorted(os.listdir()) == ["mine", "s.bsf"]


def test_it_goes_on_after_hup():
    def as_without_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    output("create s.bsf --keys domain -", b"spam.example\n")
    arguments = "serve s.bsf --socketmap inet:127.0.0.1:0"
    with started(arguments, preexec_fn=as_without_nohup) as server:
        with connect(address_of(server)) as client:
            server.send_signal(signal.SIGHUP)
            assert look_up(client, b"spam.example") == LISTED
        server.terminate()
        assert server.wait(PATIENCE) == 0


@pytest.mark.slow
def test_no_way_of_writing_a_sender_gets_past_the_list():
    unlisted = [sender.replace("spam", "good") for sender in ODD_SENDERS]
    with serving() as address:
        result = postmap(f"socketmap:{address}:bl", *ODD_SENDERS, *unlisted)
    assert result.stdout == lines(f"{sender}\tREJECT listed" for sender in ODD_SENDERS)


@pytest.mark.parametrize("kind", ["domain", "email"])
def test_a_local_part_does_not_stand_for_its_sender(kind):
    """These are "a@spam.example #"@good.example and so on, as smtpd sends them."""
    listed = {"domain": b"spam.example\n", "email": b"a@spam.example\na#b@spam.example\n"}
    output(f"create s.bsf --keys {kind} -", listed[kind])
    with serving() as address, connect(address) as client:
        assert look_up(client, b"a@spam.example #@good.example") == UNLISTED
        assert look_up(client, b"spam.example #@good.example") == UNLISTED
        assert look_up(client, b"http://spam.example/@good.example") == UNLISTED
        assert look_up(client, b"mailto:a@spam.example?@good.example") == UNLISTED
        assert look_up(client, b"a#b@spam.example") == LISTED
        assert (look_up(client, b"http://good.example/@spam.example") == LISTED) == (
            kind == "domain"
        )


@pytest.mark.parametrize("is_abstract", [False, True])
def test_systemd_is_told_once_the_socket_listens(is_abstract):
    assert "\nType=notify\n" in (ROOT / "packaging/bitsift-serve.service.in").read_text()
    name = f"@bitsift-test-{os.getpid()}" if is_abstract else "notify"
    output("create s.bsf --keys domain -", b"spam.example\n")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(name.replace("@", "\0"))
        managed = {**os.environ, "NOTIFY_SOCKET": name}
        run("serve s.bsf --socketmap unix:missing/socket", status=2, env=managed)
        with pytest.raises(BlockingIOError):
            manager.recv(100, socket.MSG_DONTWAIT)
        manager.settimeout(PATIENCE)
        with started("serve s.bsf --socketmap unix:socket", env=managed):
            assert manager.recv(100) == b"READY=1"
            with socket.socket(socket.AF_UNIX) as client:
                client.connect("socket")


@pytest.mark.slow
def test_a_reply_may_hold_a_url_and_a_mail_address():
    reply = "REJECT see https://a.example/why?id=1 or ask postmaster@a.example"
    with serving(f"inet:127.0.0.1:0 --reply '{reply}'") as address:
        found = postmap(f"socketmap:{address}:spam", "spam.example")
    assert found.stdout.decode() == f"spam.example\t{reply}\n"
