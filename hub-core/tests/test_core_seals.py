"""Seals show a change to the records, whoever makes it."""

import hashlib

import pytest
from sqlalchemy import text

from circle_hub import proof
from circle_hub.proof.merkle import MerkleTree
from circle_hub.records import Kind, Provenance
from circle_hub_contracts import HubError


def unguarded(store, *statements, **values):
    """As someone with the database's password could."""
    triggers = (
        ["records_refuse_update", "records_refuse_delete"]
        if store.database.is_sqlite
        else ["records_refuse_change ON records"]
    )
    with store.write() as connection:
        for statement in (*(f"DROP TRIGGER IF EXISTS {each}" for each in triggers), *statements):
            connection.execute(text(statement), values)


def test_neither_a_new_digest_nor_a_new_seal_hides_a_change(store):
    def add():
        with store.write() as connection:
            return store.append(connection, Kind.ACTION, {"n": 1}, Provenance())

    first, second, _ = add(), add(), add()
    unguarded(store, "DELETE FROM records WHERE id = :id", id=second.id)
    proof.seal(store)
    assert proof.verify(store).problems == ()
    slipped = (
        "INSERT INTO records SELECT :seq, 'rcd_x', kind, digest, subject, canonical "
        "FROM records WHERE id = :id"
    )
    unguarded(store, slipped, seq=second.seq, id=first.id)
    assert "do not match the seal" in proof.verify(store).problems[0].message.en

    other = add()
    unguarded(
        store,
        "UPDATE records SET canonical = (SELECT canonical FROM records WHERE id = :b), "
        "digest = :digest WHERE id = :a",
        a=first.id,
        b=other.id,
        digest=other.digest,
    )
    proof.seal(store)
    assert first.id in proof.verify(store).problems[0].message.en
    (store.settings.data / "keys" / "signing.key").write_bytes(bytes(32))
    with pytest.raises(HubError, match="is missing or was replaced"):
        proof.verify(store)
    unguarded(store, "DELETE FROM pointers WHERE name = 'signing-key'")
    assert "not signed by a trusted key" in proof.verify(store).problems[0].message.en


def test_the_root_is_that_of_rfc_6962():
    def by_definition(leaves):
        if len(leaves) == 1:
            return hashlib.sha256(b"\0" + leaves[0]).digest()
        half = 1 << (len(leaves) - 1).bit_length() - 1
        return hashlib.sha256(
            b"\1" + by_definition(leaves[:half]) + by_definition(leaves[half:])
        ).digest()

    tree, leaves = MerkleTree(), [bytes([n]) for n in range(20)]
    for count, leaf in enumerate(leaves, 1):
        tree = MerkleTree(tree.count, tree.peaks)
        tree.add(leaf)
        assert tree.root == by_definition(leaves[:count]).hex()
