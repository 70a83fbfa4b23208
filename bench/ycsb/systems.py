"""Colonnade and its peers, each as one node on loopback with 2 GB, syncing every write."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from measure import HOST, ROOT, free_port, running, serving

HERE = Path(__file__).parent
HEAP = ["-Xms2G", "-Xmx2G"]
# Both peers, and HBase's client, reach into these parts of Java.
INTERNALS = {
    "java.base": "java.io java.lang java.lang.module java.lang.reflect java.math java.net java.nio "
    "java.util java.util.concurrent java.util.concurrent.atomic jdk.internal.loader "
    "jdk.internal.math jdk.internal.misc jdk.internal.module jdk.internal.ref jdk.internal.reflect "
    "jdk.internal.util.jar sun.nio.ch",
    "java.rmi": "sun.rmi.registry sun.rmi.server sun.rmi.transport.tcp",
    "java.sql": "java.sql",
    "jdk.management": "com.sun.management.internal",
    "jdk.unsupported": "sun.misc",
}
JAVA = ["java", "-Djava.net.preferIPv4Stack=true"] + [
    f"--add-opens={module}/{package}=ALL-UNNAMED"
    for module, packages in INTERNALS.items()
    for package in packages.split()
]


@dataclass
class Running:
    port: int
    classes: str  # With YCSB, and the class NAMEClient.


def compiled(directory: Path, source: Path, *flags: object, more: tuple[Path, ...] = ()) -> str:
    """Return a class path with YCSB and a binding. The flags are Maven's."""
    listing = directory / "jars"
    maven = ["mvn", "-B", "-q", "-f", HERE / "pom.xml", *flags, "dependency:build-classpath"]
    subprocess.run(
        [*map(str, maven), f"-Dmdep.outputFile={listing}"], check=True, stdout=sys.stderr
    )
    classes = os.pathsep.join(map(str, [directory, *more, listing.read_text()]))
    subprocess.run(
        ["javac", "-proc:none", "-nowarn", "-cp", classes, "-d", directory, source], check=True
    )
    return classes


@contextlib.contextmanager
def colonnade(directory: Path) -> Iterator[Running]:
    idl = ROOT / "src/thrift/idl/Hql.thrift"
    subprocess.run(
        ["thrift", "-r", "--gen", "java:generated_annotations=suppress", "-out", directory, idl],
        check=True,
    )
    jars = [
        Path("/usr/share/java") / f"{name}.jar" for name in ("thrift", "slf4j-api", "slf4j-nop")
    ]
    classes = compiled(
        directory, ROOT / "clients/ycsb/ColonnadeClient.java", more=(ROOT / "clients/java", *jars)
    )
    port = free_port()
    with serving(directory, port, "--memory", "2G"):
        yield Running(port, classes)


@contextlib.contextmanager
def cassandra(directory: Path) -> Iterator[Running]:
    classes = compiled(directory, HERE / "CassandraClient.java", "-PCassandra")
    port, gossip = free_port(), free_port()
    seeds = "org.apache.cassandra.locator.SimpleSeedProvider"
    settings = {
        "commitlog_sync": "batch",
        "listen_address": HOST,
        "rpc_address": HOST,
        "native_transport_port": port,
        "storage_port": gossip,
        "seed_provider": [{"class_name": seeds, "parameters": [{"seeds": f"{HOST}:{gossip}"}]}],
        "endpoint_snitch": "SimpleSnitch",
        "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
        "num_tokens": 1,
        # What Cassandra 5 recommends for a new cluster.
        "memtable": {"configurations": {"default": {"class_name": "TrieMemtable"}}},
        "memtable_allocation_type": "offheap_objects",
        "sstable": {"selected_format": "bti"},
        "storage_compatibility_mode": "NONE",
    }
    (directory / "cassandra.yaml").write_text(json.dumps(settings))
    (directory / "logback.xml").write_text(
        '<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder>'
        '<pattern>%msg%n</pattern></encoder></appender><root level="WARN"><appender-ref ref="out"/>'
        "</root></configuration>"
    )
    (meter,) = (jar for jar in classes.split(os.pathsep) if Path(jar).name.startswith("jamm-"))
    flags = [
        f"-javaagent:{meter}",
        f"-Dcassandra.storagedir={directory}",
        "-Dcassandra-foreground=yes",
    ]
    daemon = "org.apache.cassandra.service.CassandraDaemon"
    with running([*JAVA, *HEAP, *flags, "-cp", classes, daemon], port, directory / "log"):
        yield Running(port, classes)


@contextlib.contextmanager
def hbase(directory: Path) -> Iterator[Running]:
    classes = compiled(directory, HERE / "HBaseClient.java", "-PHBase")
    port = free_port()
    settings = {
        "hbase.tmp.dir": directory,
        "hbase.zookeeper.quorum": HOST,
        "hbase.zookeeper.property.clientPort": free_port(),
        "hbase.master.hostname": "localhost",
        "hbase.master.ipc.address": HOST,
        "hbase.master.info.port": -1,
        "hbase.unsafe.regionserver.hostname": "localhost",
        "hbase.regionserver.ipc.address": HOST,
        "hbase.regionserver.info.port": -1,
        "hbase.localcluster.assign.random.ports": "false",
        "hbase.master.port": free_port(),
        "hbase.regionserver.port": port,
        # Without HDFS, only this file system syncs when it is asked to.
        "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
        "hbase.regionserver.checksum.verify": "false",
        "hbase.wal.provider": "filesystem",
    }
    properties = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>"
        for name, value in settings.items()
    )
    (directory / "hbase-site.xml").write_text(f"<configuration>{properties}</configuration>")
    master = ["org.apache.hadoop.hbase.master.HMaster", "start"]
    with running([*JAVA, *HEAP, "-cp", classes, *master], port, directory / "log"):
        yield Running(port, classes)


SYSTEMS = {"Colonnade": colonnade, "Cassandra": cassandra, "HBase": hbase}
