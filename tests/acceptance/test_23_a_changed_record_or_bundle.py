import base64
import hashlib
import json
import zipfile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from hub_forking import ForkedHub
from hub_reviews import cite, codes, draft, drafted, drafting, finding, verifying
from hub_serving import Served
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey
from sqlalchemy import text

from circle_hub import proof
from circle_hub.admin import verify_bundle
from circle_hub.proof.envelopes import signed_statement
from circle_hub.proof.merkle import Tree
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


def test_verify_names_what_was_changed_or_removed_since_the_shutdown(
    new_database, tmp_path, member_of
):
    with Served(tmp_path / "data", new_database()) as hub:
        drafted(member_of(hub).agent())
    store = hub.store
    (submission,), (claim,), last = (
        store.find(Kind.SUBMISSION),
        store.find(Kind.CLAIM),
        store.find(Kind.CALL_LOG)[-1],
    )
    assert proof.verify(store).problems == ()

    def named():
        return [each.message.en for each in proof.verify(store).problems]

    unguarded(store, "DELETE FROM records WHERE seq >= :seq", seq=last.seq)
    assert named() == [f"The record {last.id} was removed."]
    unguarded(store, "UPDATE records SET canonical = :new WHERE id = :id", new=b"{}", id=claim.id)
    assert named()[0] == f"The record {claim.id} was changed."
    next(hub.data.glob(f"objects/*/{submission.body['result']}")).unlink()
    done = hub.run("verify")
    assert done.returncode == 1
    assert done.stderr.startswith(f"PROOF_FAILED: The record {submission.id} is missing its object")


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

    tree, leaves = Tree(), [bytes([n]) for n in range(20)]
    for count, leaf in enumerate(leaves, 1):
        tree = Tree(tree.count, tree.peaks)
        tree.add(leaf)
        assert tree.root == by_definition(leaves[:count]).hex()


@pytest.fixture
def exported(served, drafter, verifier, famx, tmp_path):
    review = drafting(drafter, **famx)
    definition = drafter.call("resolve_reference", run=review.run, command="slb timeout 1")[
        "matches"
    ][0]
    evidence = cite(review.manual, "from 1 to 3600"), cite(definition["ref"], definition["text"])
    second = verifying(verifier, review.complete(draft(finding(review.at(0), *evidence))))
    second.complete(second.verification())
    served.command("run", "export", second.run, "--output", tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "run.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_bundle_verifies_with_no_hub_and_a_changed_one_does_not(served, exported, tmp_path):
    pem = served.run("key", "show").stdout
    (tmp_path / "key.pem").write_text(pem)
    elsewhere = ForkedHub(tmp_path / "no-data")
    found = elsewhere.command("verify", tmp_path / "run.zip", "--key", tmp_path / "key.pem")
    assert (found["quotations"], elsewhere.data.exists()) == (5, False)
    envelope = Envelope.from_dict(json.loads(exported["statement.dsse.json"]))
    assert envelope.verify([SSlibKey.from_crypto(load_pem_public_key(pem.encode()))], 1)

    def checked(files, key=pem):
        with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return verify_bundle(tmp_path / "other.zip", key.encode(), served.operator.language)

    name = next(
        n
        for n, data in exported.items()
        if n.startswith("documents/") and b"from 1 to 3600" in data
    )
    changed = exported | {name: exported[name].replace(b"from 1 to", b"from 0 to")}
    without = {n: data for n, data in exported.items() if n != name}
    for files, culprit in ((changed, name), (without, name), (exported | {"more": b""}, "more")):
        assert [each["message"].split()[0] for each in checked(files)["errors"]] == [culprit]

    forger = Ed25519PrivateKey.generate()
    predicate = json.loads(
        base64.b64decode(json.loads(changed.pop("statement.dsse.json"))["payload"])
    )["predicate"]
    resigned = changed | {"statement.dsse.json": signed_statement(forger, changed, predicate)}
    assert "not signed by this key" in checked(resigned)["errors"][0]["message"]
    assert codes(checked(resigned, proof.as_pem(forger.public_key()))) == ["QUOTE_MISMATCH"]
