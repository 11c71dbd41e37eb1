import hashlib
import json
import zipfile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key
from hub_forking import ForkedHub
from hub_outside import Stored
from hub_reviews import cite, codes, draft, drafted, drafting, finding, verifying
from hub_serving import Served
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner, SSlibKey
from sqlalchemy import create_engine, make_url, text


def tamper(hub, database_url, statement, **values):
    """As someone with the database's password could."""
    triggers = ["records_refuse_update", "records_refuse_delete"]
    if database_url:
        triggers = ["records_refuse_change ON records"]
    url = make_url(database_url or f"sqlite:///{hub.data}/hub.sqlite3")
    engine = create_engine(url.set(drivername="postgresql+psycopg") if database_url else url)
    with engine.begin() as connection:
        for each in (*(f"DROP TRIGGER IF EXISTS {name}" for name in triggers), statement):
            connection.execute(text(each), values)
    engine.dispose()


def test_verify_names_what_was_changed_or_removed_since_the_shutdown(
    new_database, tmp_path, member_of
):
    url = new_database()
    with Served(tmp_path / "data", url) as hub:
        drafted(member_of(hub).agent())
        stored = Stored(hub)
    (submission,), (claim,) = stored.records("submission"), stored.records("claim")
    last = stored.records("call_log")[-1]

    def named():
        return [
            each["message"] for each in json.loads(hub.run("verify", "--json").stdout)["errors"]
        ]

    assert named() == []
    tamper(hub, url, "DELETE FROM records WHERE seq >= :seq", seq=last["seq"])
    first, *of_the_backup = named()
    assert first == f"The record {last['id']} was removed."
    assert all(each.endswith("was removed.") for each in of_the_backup)
    tamper(
        hub, url, "UPDATE records SET canonical = :new WHERE id = :id", new=b"{}", id=claim["id"]
    )
    assert named()[0] == f"The record {claim['id']} was changed."
    next(hub.data.glob(f"objects/*/{submission['body']['result']}")).unlink()
    done = hub.run("verify")
    assert done.returncode == 1
    assert done.stderr.startswith(
        f"PROOF_FAILED: The record {submission['id']} is missing its object"
    )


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
        (tmp_path / "key.pem").write_text(key)
        flags = ("--key", tmp_path / "key.pem", "--json")
        return json.loads(served.run("verify", tmp_path / "other.zip", *flags).stdout)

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
    statement = json.loads(envelope.payload)
    for subject in statement["subject"]:
        subject["digest"]["sha256"] = hashlib.sha256(changed[subject["name"]]).hexdigest()
    forged = Envelope(json.dumps(statement).encode(), envelope.payload_type, {})
    forged.sign(CryptoSigner(forger))
    resigned = changed | {"statement.dsse.json": json.dumps(forged.to_dict())}
    assert "not signed by this key" in checked(resigned)["errors"][0]["message"]
    forgers_key = forger.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    assert codes(checked(resigned, forgers_key.decode())) == ["QUOTE_MISMATCH"]
