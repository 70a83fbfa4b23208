"""The cluster that `./dev test cluster` has started."""

import os
from pathlib import Path

import pymongo
from bson import MaxKey
from cluster import Cluster, admin

CLUSTER = Cluster(Path(os.environ["COLONNADE_TEST_CLUSTER_DIR"]))
ROUTERS = CLUSTER.ports["routers"]


def uri_of(database, router=0):
    return f"mongodb://127.0.0.1:{ROUTERS[router]}/{database}"


def place(database, primary):
    """Give a new database that primary shard."""
    admin(ROUTERS[0], {"enableSharding": database, "primaryShard": primary})


def id_of(row):
    bits = "".join(f"{byte:08b}" for byte in row.encode())
    return "".join(chr(int(bits[at : at + 7].ljust(7, "0"), 2)) for at in range(0, len(bits), 7))


def spaces_of(client, database):
    """Return the full names of the sharded collections that hold spaces."""
    found = client.config.collections.find({"_id": {"$regex": f"^{database}.s[0-9]"}})
    return [collection["_id"] for collection in found]


def move_rows(database, first_row):
    """Move every space's keys from the row on to the other shard, and return both shards."""
    with pymongo.MongoClient("127.0.0.1", ROUTERS[1]) as client:
        home = client.config.databases.find_one(database)["primary"]
        shard = "a" if home == "b" else "b"
        for space in spaces_of(client, database):
            bounds = {"min": {"_id": id_of(first_row)}, "max": {"_id": MaxKey()}}
            client.admin.command({"moveRange": space, **bounds, "toShard": shard})
    return home, shard
