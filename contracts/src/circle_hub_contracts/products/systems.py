"""How a system pack describes its requests and reads the replies. The Hub sends them."""

from typing import Literal

from pydantic import ConfigDict, Field, JsonValue

from ..shape import Shape
from ..text import Term, Text

Method = Literal["GET", "POST", "PROPFIND"]


class Setting(Shape):
    """A setting that the pack defines. The Hub adds the settings for the address and the login."""

    name: str
    title: Text
    default: str | None = None
    """The default value, or `None` if the admin must give one."""
    choices: tuple[str, ...] = ()


class Route(Shape):
    """A kind of request that the pack may send. It must be read-only."""

    method: Method
    path: str = Field(pattern="^/")
    """A path below the resource's URL. `{name}` matches one segment, and `{name*}` one or more."""
    query: tuple[str, ...] = ()
    """The names of the query parameters that are allowed."""


class Transform(Term):
    """What is done to a password before it is sent."""

    PLAIN = "plain", "原样", "as it is"
    SHA512_BASE64 = "sha512_base64", "SHA-512 的 Base64", "Base64 of its SHA-512"
    SHA512_HEX_BASE64 = (
        "sha512_hex_base64",
        "SHA-512 十六进制的 Base64",
        "Base64 of its hex SHA-512",
    )


class Login(Shape):
    form: Literal["token", "basic", "borrowed", "bearer"]
    """`borrowed` uses the token of the resource that the setting `login_from` names. `bearer`
    sends the secret that the setting `token` names, and reads anonymously without one."""
    method: Method = "POST"
    path: str = "/"
    """For `basic`: a path that the Hub reads to test the password."""
    username_field: str = "username"
    password_field: str = "password"
    transform_setting: str | None = None
    transforms: dict[str, Transform] = Field(default_factory=dict)
    """The transform to apply for each value of the setting that `transform_setting` names."""
    token_at: tuple[str, ...] = ("token",)
    expiry_at: tuple[str, ...] = ()
    """`token_at` and `expiry_at` are key paths in the reply. The expiry is in epoch seconds."""
    prefix: str = ""
    """The text before the token in the `Authorization` header."""


class Envelope(Shape):
    """Where a reply's status is, for a system that answers HTTP 200 even when it refuses."""

    code: str = "code"
    message: str = "msg"
    success: str


class System(Shape):
    is_local: bool = False
    """Whether the system is a local directory, which the setting `path` names.

    A `PROPFIND` request then returns a JSON list of `Listed`.
    """
    settings: tuple[Setting, ...] = ()
    root_setting: str | None = None
    """A setting whose value is appended to the URL. Nothing above that path can be read."""
    routes: tuple[Route, ...] = ()
    login: Login | None = None
    envelope: Envelope | None = None
    probe: str
    """The id that `resource test` reads."""
    linked_kinds: tuple[str, ...] = ()
    """The Hub looks up a linked id as `<kind>:<id>`, trying these kinds in order."""
    index: str | None = None
    """The id that lists every document with its title."""


class Read(Shape):
    """A request. It is sent only if it fits one of the pack's routes."""

    method: Method = "GET"
    path: str = "/"
    values: dict[str, str] = Field(default_factory=dict)
    """The values for the placeholders in `path`. The Hub escapes them."""
    link: str | None = None
    """Instead of `path`: an address as a page gives it, absolute or below the resource's URL."""
    query: dict[str, str] = Field(default_factory=dict)
    body: JsonValue = None


class Reply(Shape):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    url: str
    """The final URL, after redirects."""
    body: bytes
    next_page: str = ""
    """The address that the header `Link` gives as `next`."""


class Listed(Shape):
    id: str = ""
    """The id by which it is read, without the resource's name. A folder's id ends in a slash."""
    title: str = ""
    text: str = ""
    """The text before the link on a page, or the path to the document."""
    version: str = ""
    """Changes when the document does. Empty where the system can't tell."""


class Step(Shape):
    """What `hub_connect` returns: more requests, or the document.

    The document is either `text`, or the unchanged reply to `download`.
    """

    reads: dict[str, Read] = Field(default_factory=dict)
    """The next call's `replies` has each reply under the same key."""
    name: str = ""
    """A file name, whose suffix says how the document is parsed."""
    text: str = ""
    download: Read | None = None
    listed: tuple[Listed, ...] = ()
    """The entries, if the document is a list of other documents."""


class BatchStep(Shape):
    """What `hub_connect_many` returns: more requests, or the documents of many ids at once."""

    reads: dict[str, Read] = Field(default_factory=dict)
    """The next call's `replies` has each reply under the same key."""
    texts: dict[str, str] = Field(default_factory=dict)
    """For each id, the `text` that `hub_connect` would give.

    An omitted id counts as not existing.
    """
