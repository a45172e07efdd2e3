"""Certificates for servers on loopback, made with OpenSSL in the present directory."""

import subprocess
from pathlib import Path


def make_certificate(name, *options):
    key = [
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-keyout",
        f"{name}.key",
    ]
    command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.crt"]
    subprocess.run([*command, *options], check=True, capture_output=True)


def server_options(port, hosts="IP:127.0.0.1"):
    """Makes the authority "ca" if it is missing, and has it sign for a server and for "client"."""
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    if not Path("ca.crt").exists():
        make_certificate("ca", "-addext", "keyUsage=keyCertSign")
        make_certificate("client", *signed)
    make_certificate(port, *signed, "-addext", f"subjectAltName={hosts}")
    files = {"ca-cert": "ca.crt", "cert": f"{port}.crt", "key": f"{port}.key"}
    pairs = [(f"--tls-{kind}-file", Path(name).resolve()) for kind, name in files.items()]
    return ["--tls-port", str(port), *(word for pair in pairs for word in pair)]


def trust_them(monkeypatch):
    monkeypatch.setenv("BITSIFT_REDIS_CACERT", "ca.crt")
    monkeypatch.setenv("BITSIFT_REDIS_CERT", "client.crt")
    monkeypatch.setenv("BITSIFT_REDIS_CERT_KEY", "client.key")
