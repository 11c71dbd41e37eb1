"""An S3-compatible store, laid out like a data directory. obstore is imported only to use one."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ..settings import Settings
from ..wording import MESSAGES

if TYPE_CHECKING:
    from obstore.store import S3Config, S3Credential

_URL = re.compile(
    r"(?:s3:/|(?P<endpoint>https?://(?:[a-z0-9][\w.-]*|\[[0-9a-f:]+\])(?::\d{1,5})?))"
    r"/(?P<bucket>\w[\w.-]+)(?P<prefix>(?:/(?!\.\.?(?:/|$))[^/?#@\s]+)*)/*",
    re.IGNORECASE | re.ASCII,
)
_CAUSES = re.compile(
    r"(?<=<Code>)\w+|\b\d{3} (?:Forbidden|Unauthorized|Bad Request|Service Unavailable)"
    r"|Connection refused|dns error|TimedOut|invalid peer certificate|InvalidCertificate"
)

log = logging.getLogger(__name__)


class Bucket:
    """An object appears whole or not at all, and every process can read it once it is written."""

    def __init__(self, settings: Settings) -> None:
        url = _URL.fullmatch((settings.objects_url or "").strip())
        if url is None:
            raise MESSAGES.error("objects_url_invalid")
        credential = _credential(settings)

        from obstore.store import S3Store

        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        config: S3Config = {"region": settings.objects_region or region or "us-east-1"}
        endpoint = (
            url["endpoint"]
            or os.environ.get("AWS_ENDPOINT_URL_S3")
            or os.environ.get("AWS_ENDPOINT_URL")
            or os.environ.get("AWS_ENDPOINT")
        )
        if settings.objects_style == "virtual-hosted":
            config |= {"virtual_hosted_style_request": True}
            endpoint = endpoint and _with_bucket(endpoint, url["bucket"])
        if endpoint:
            config |= {"endpoint": endpoint, "aws_endpoint_url_s3": endpoint}
        patience = timedelta(seconds=settings.objects_seconds)
        with _reported():
            self._store = S3Store(
                url["bucket"],
                prefix=unquote(url["prefix"]).strip("/") or None,
                config=config,
                # Without a credential provider, obstore would query the cloud metadata address.
                credential_provider=lambda: credential,
                client_options={
                    "allow_http": (endpoint or "").lower().startswith("http:"),
                    "connect_timeout": patience / 3,
                    "read_timeout": patience,
                    "timeout": patience * 40,
                },
                retry_config={"max_retries": 3, "retry_timeout": patience / 2},
            )

    def has(self, key: str) -> bool:
        with _reported(), suppress(FileNotFoundError):
            return bool(self._store.head(_path(key)))
        return False

    def keys(self) -> list[str]:
        with _reported():
            pages = self._store.list("objects", chunk_size=1000)
            return sorted(each["path"].rpartition("/")[2] for page in pages for each in page)

    def read(self, key: str) -> bytes | None:
        return self.read_file(_path(key))

    def write(self, key: str, data: bytes, *, durable: bool = True) -> None:
        self.write_file(_path(key), data)

    def read_file(self, path: str) -> bytes | None:
        with _reported(), suppress(FileNotFoundError):
            return self._store.get(path).bytes().to_bytes()
        return None

    def write_file(self, path: str, data: bytes) -> None:
        with _reported():
            self._store.put(path, data, max_concurrency=2)


def _with_bucket(endpoint: str, bucket: str) -> str:
    """obstore puts the bucket into the host's name only for Amazon's own endpoints."""
    scheme, _, host = endpoint.rstrip("/").partition("://")
    if re.fullmatch(r"(\[.*\]|\d+(\.\d+){3})(:\d+)?", host):
        raise MESSAGES.error("objects_style_needs_name", host=host)
    return f"{scheme}://{bucket}.{host}"


def _path(key: str) -> str:
    return f"objects/{key[:2]}/{key}"


def _credential(settings: Settings) -> "S3Credential":
    token = None
    key_id, secret = settings.objects_key_id, settings.objects_secret.get_secret_value()
    if not key_id and not secret:
        key_id = os.environ.get("AWS_ACCESS_KEY_ID", "")
        secret = os.environ.get("AWS_SECRET_ACCESS_KEY", "")
        token = os.environ.get("AWS_SESSION_TOKEN", "").strip() or None
    key_id, secret = key_id.strip(), secret.strip()
    if not (key_id and secret and f"{key_id}{token}".isprintable()):
        raise MESSAGES.error("objects_credentials_missing")
    return {
        "access_key_id": key_id,
        "secret_access_key": secret,
        "token": token,
        "expires_at": None,
    }


@contextmanager
def _reported() -> Iterator[None]:
    """Summarize store errors for callers, since the raw text may quote the request and key id."""
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, OSError, ValueError) as error:
        log.warning("The object store failed: %s", str(error).partition("\n")[0])
        cause = _CAUSES.search(str(error))
        raise MESSAGES.error(
            "objects_failed", cause=cause[0] if cause else type(error).__name__
        ) from None
