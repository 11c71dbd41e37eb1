import hashlib
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from circle_hub.records import Accounts, Kind, Provenance, Store, locked, pointers
from circle_hub.settings import Settings, load_settings
from circle_hub_contracts import HubError


def append(store, body, subject="s"):
    with store.write() as connection:
        return store.append(connection, Kind.ACTION, body, Provenance(user="u", subject=subject))


def test_a_record_is_named_by_the_digest_of_its_canonical_form(store):
    record = append(store, {"b": "中\0文", "a": 1})
    by_hand = json.dumps(
        {
            "body": {"a": 1, "b": "中\0文"},
            "created_at": record.created_at,
            "kind": "action",
            "provenance": {"subject": "s", "user": "u"},
            "schema": "action@1",
        },
        ensure_ascii=False,
        separators=(",", ":"),
    )
    assert record.digest == hashlib.sha256(by_hand.encode()).hexdigest()
    assert store.record(record.digest[:16]) == record
    assert store.find(Kind.ACTION, "s") == [record]
    assert store.find(Kind.ACTION, "other") == []


@pytest.mark.parametrize("change", ["UPDATE records SET kind = 'x'", "DELETE FROM records"])
def test_the_database_refuses_to_change_a_record(store, change):
    record = append(store, {})
    with (
        pytest.raises((HubError, IntegrityError), match="append-only"),
        store.write() as connection,
    ):
        connection.execute(text(change))
    assert store.record(record.digest) == record


@pytest.mark.parametrize("value", [2**53, "\ud800", {"\ud800": 1}, float("nan")])
def test_a_value_with_no_canonical_form_is_a_clear_error(store, value):
    with pytest.raises(HubError) as raised:
        append(store, {"value": value})
    assert raised.value.code == "INVALID_ARGUMENT"


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.write() as connection:
        store.append(connection, Kind.ACTION, {}, Provenance())
        raise ZeroDivisionError
    assert store.find(Kind.ACTION) == []
    assert [append(store, {})] == store.find(Kind.ACTION)


@pytest.mark.parametrize("old", [None, {"at": 0}])
def test_of_many_swaps_at_once_exactly_one_wins(store, old):
    with store.write() as connection:
        pointers.put(connection, "line", old)

    def swap(number):
        with store.write() as connection:
            return pointers.swap(connection, "line", old, {"at": number})

    with ThreadPoolExecutor(8) as pool:
        wins = list(pool.map(swap, range(1, 9)))
    with store.read() as connection:
        assert wins.count(True) == 1
        assert pointers.under(connection, "li") == {"ne": {"at": wins.index(True) + 1}}


def test_data_of_a_newer_hub_is_refused(store, hub_settings):
    with store.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(HubError, match="newer Hub"):
        Store(hub_settings)


def test_a_token_works_until_it_is_revoked_or_its_user_disabled(store):
    accounts = Accounts(store)
    with store.write() as connection:
        user = accounts.add(connection, "tester", admin=False)
        made, first = accounts.create_token(connection, user)
        _, second = accounts.create_token(connection, user)
    assert accounts.holder(first) == (user, made.id)
    with store.write() as connection:
        accounts.revoke_token(connection, made.id)
        assert first not in str(connection.execute(text("SELECT * FROM tokens")).all())
    assert accounts.holder(first) is None
    assert accounts.holder(second)
    with store.write() as connection:
        accounts.set_disabled(connection, user, True)
    assert accounts.holder(second) is None


def test_objects_against_a_base_keep_little_but_the_difference(tmp_path):
    objects = Store(Settings(data=tmp_path)).objects
    data, base, kept = bytearray(random.Random(1).randbytes(200_000)), None, {}
    for number in range(20):
        data[number * 1000] ^= 1
        base = objects.put(bytes(data), packed=True, base=base)
        kept[base] = bytes(data)
    assert {digest: objects.get(digest) for digest in kept} == kept
    assert sum(path.stat().st_size for path in tmp_path.glob("objects/*/*")) < 3 * len(data)


def test_a_changed_object_is_never_served(tmp_path):
    objects = Store(Settings(data=tmp_path)).objects
    digest = objects.put(b"true")
    next(tmp_path.glob(f"objects/*/{digest}")).write_bytes(b"false")
    with pytest.raises(HubError, match=digest):
        objects.get(digest)


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("CIRCLE_SERVER_PORT", "1", "CIRCLE_HUB_PORT"),
        ("CIRCLE_HUB_KEYCHAIN_SERVICE", "x", "CIRCLE_HUB_DATA"),
        ("CIRCLE_HUB_LIMIT_FILE", "big", "CIRCLE_HUB_LIMIT_FILE"),
    ],
)
def test_a_retired_or_wrong_setting_names_what_to_set(monkeypatch, name, value, named):
    monkeypatch.setenv(name, value)
    with pytest.raises(HubError) as raised:
        load_settings()
    assert named in raised.value.problems[0].fix.en


def test_a_lock_keeps_a_second_holder_waiting(tmp_path):
    def take():
        with locked(tmp_path / "a.lock"):
            return "taken"

    with ThreadPoolExecutor() as threads:
        with locked(tmp_path / "a.lock"):
            second = threads.submit(take)
            with pytest.raises(TimeoutError):
                second.result(0.2)
        assert second.result(10) == "taken"
