"""Certificates for the tests, and connections that use them."""

import ssl
import subprocess


def issue(directory, name, *more, subject=None):
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj"]
    files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
    subprocess.run([*command, subject or f"/CN={name}", *files, *more], cwd=directory, check=True)


def issue_all(directory):
    """Make an authority, the certificates that it signs, and one that it does not."""
    issue(directory, "ca", "-addext", "keyUsage=critical,keyCertSign")
    issue(directory, "forger")
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
    issue(directory, "server", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    for name in ("root", "reader", "writer", "Next Door", "stranger"):
        issue(directory, name, *signed)
    issue(directory, "nested", *signed, subject="/CN=root/CN=reader")


def tls_flags(keys, name):
    own = ["--tls-cert", keys / f"{name}.crt", "--tls-key", keys / f"{name}.key"]
    return [*own, "--tls-ca", keys / "ca.crt"]


def connect_as(server, keys, name):
    context = ssl.create_default_context(cafile=keys / "ca.crt")
    context.verify_flags |= ssl.VERIFY_X509_STRICT  # As from Python 3.13.
    context.load_cert_chain(keys / f"{name}.crt", keys / f"{name}.key")
    return server.connect(context, namespace=None if name == "stranger" else "/")
