"""Runs the built programs, and makes the stubs and the client helpers importable."""

import atexit
import enum
import importlib
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TSSLSocket import TSSLSocket
from thrift.transport.TTransport import TFramedTransport

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("COLONNADE_BIN", ROOT / "build/release/bin"))
COLONNADE = BIN / "colonnade"
IDL = ROOT / "src/thrift/idl/Hql.thrift"
PATIENCE = 60  # Seconds. It only keeps a fault from hanging the suite.

STUBS = tempfile.mkdtemp()
atexit.register(shutil.rmtree, STUBS)
subprocess.run(
    ["thrift", "-r", "--gen", "py", "-out", STUBS, IDL.with_stem("Colonnade")], check=True
)
PYTHON_PATH = [STUBS, str(ROOT / "clients/python")]
sys.path += PYTHON_PATH
ht = importlib.import_module("hyperthrift.gen.ttypes")
HqlService = importlib.import_module("hyperthrift.gen2.HqlService")
rpc = importlib.import_module("colonnade_rpc.ttypes")
ColonnadeService = importlib.import_module("colonnade_rpc.ColonnadeService")
serialized = importlib.import_module("serialized_cells")


def run(*command, stdin="", **options):
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=PATIENCE * 5, **options
    )


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return outcome


class Code(enum.IntEnum):
    """The codes of the errors that Thrift clients get."""

    BAD_KEY = 9
    TABLE_NOT_FOUND = 22
    CANCELLED = 33
    BAD_NAMESPACE = 41
    CELL_EXISTS = 48
    SCHEMA_GENERATION_MISMATCH = 262152
    BAD_CELL_INTERVAL = 327699
    INPUT_OVERRUN = 524289
    BAD_SCANNER_ID = 589825
    BAD_FUTURE_ID = 589828
    LIMIT_EXCEEDED = 1000005


def failure(call, *arguments):
    """Return the ClientException that the call raises."""
    try:
        call(*arguments)
    except ht.ClientException as error:
        return error
    raise AssertionError(f"{call.__name__} succeeded")


class Terminal:
    """Runs a command as a person would."""

    def __init__(self, command, home):
        self.near_end, far_end = pty.openpty()
        environment = os.environ | {"HOME": str(home), "TERM": "xterm"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), far_end)
        self.process = subprocess.Popen(command, cwd=home, env=environment, **streams)
        self.screen = bytearray()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def expect(self, text):
        def appears():
            if select.select([self.near_end], [], [], 0)[0]:
                self.screen.extend(os.read(self.near_end, 4096))
            return text in self.screen

        assert eventually(appears), self.screen
        del self.screen[: self.screen.index(text) + len(text)]

    def send(self, keys):
        self.expect(b"colonnade> ")
        os.write(self.near_end, keys)


class Client(ColonnadeService.Client):
    def __init__(self, port, tls=None, namespace="/"):
        # The context checks the server's name itself.
        secure = {"ssl_context": tls, "validate_callback": lambda *_: None}
        host = "127.0.0.1"
        self.transport = TFramedTransport(
            TSSLSocket(host, port, **secure) if tls else TSocket(host, port)
        )
        self.transport.open()
        super().__init__(TBinaryProtocolAccelerated(self.transport))
        self.ns = namespace and self.namespace_open(namespace)

    def hql(self, statement):
        return self.hql_query(self.ns, statement).results or []

    def read(self, table="t", **spec):
        return [cell[:4] for cell in self.get_cells_as_arrays(self.ns, table, ht.ScanSpec(**spec))]

    def snapshots(self):
        return int(re.search(r"snapshots=(\d+)", self.hql("SHOW SERVERS")[0])[1])


class Server:
    def __init__(self, data, *flags, memory="256M", listen="127.0.0.1:0"):
        self.data = data
        self.process = subprocess.Popen(
            [
                COLONNADE,
                "serve",
                "--data",
                data,
                "--listen",
                listen,
                "--memory",
                memory,
                *flags,
            ],
            stderr=subprocess.PIPE,
            text=True,
        )
        self.address = next(line for line in self.process.stderr if " serves " in line).split()[-1]
        self.port = int(self.address.rpartition(":")[2])

    def connect(self, tls=None, namespace="/"):
        return Client(self.port, tls, namespace)

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode
