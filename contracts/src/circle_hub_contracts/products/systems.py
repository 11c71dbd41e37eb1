"""How a system pack describes its requests and reads the replies. The core sends them."""

from typing import Literal

from pydantic import ConfigDict, Field, JsonValue

from ..shape import Shape
from ..text import Term, Text

Method = Literal["GET", "POST", "PROPFIND"]


class Setting(Shape):
    """One of a pack's own. The core adds those of the address and the login."""

    name: str
    title: Text
    default: str | None = None
    """`None` where the admin must give a value."""
    choices: tuple[str, ...] = ()


class Route(Shape):
    """A request that only reads."""

    method: Method
    path: str = Field(pattern="^/")
    """Below the resource's URL. `{name}` stands for one segment, `{name*}` for one or more."""
    query: tuple[str, ...] = ()
    """The names that its query may have."""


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
    """For `basic`: a read that shows whether the password is right."""
    username_field: str = "username"
    password_field: str = "password"
    transform_setting: str | None = None
    transforms: dict[str, Transform] = Field(default_factory=dict)
    """By the value of `transform_setting`."""
    token_at: tuple[str, ...] = ("token",)
    expiry_at: tuple[str, ...] = ()
    """The keys that lead to the token, and to its end in epoch seconds."""
    prefix: str = ""
    """What stands before the token in `Authorization`."""


class Envelope(Shape):
    """For a system that answers HTTP 200 even when it refuses."""

    code: str = "code"
    message: str = "msg"
    success: str


class System(Shape):
    is_local: bool = False
    """It is a directory (the setting `path`), where `PROPFIND` gives a JSON list of `Listed`."""
    settings: tuple[Setting, ...] = ()
    root_setting: str | None = None
    """A setting whose value is added to the URL: nothing above it can be read."""
    routes: tuple[Route, ...] = ()
    login: Login | None = None
    envelope: Envelope | None = None
    probe: str
    """The id that `resource test` reads."""
    linked_kinds: tuple[str, ...] = ()
    """An id that a document names is looked for as `<kind>:<id>`, in this order."""
    index: str | None = None
    """The id that lists every document with its title."""


class Read(Shape):
    """A request. It is sent only if it fits one of the pack's routes."""

    method: Method = "GET"
    path: str = "/"
    values: dict[str, str] = Field(default_factory=dict)
    """For the placeholders of `path`. The core escapes them."""
    link: str | None = None
    """Instead of `path`: an address as a page gives it, absolute or below the resource's URL."""
    query: dict[str, str] = Field(default_factory=dict)
    body: JsonValue = None


class Reply(Shape):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    url: str
    """After redirects."""
    body: bytes
    next_page: str = ""
    """The address that the header `Link` gives as `next`."""


class Listed(Shape):
    id: str = ""
    """What it is read by, without the resource's name. A folder's ends in a slash."""
    title: str = ""
    text: str = ""
    """What stands before a link on a page, or the path to a document."""
    version: str = ""
    """Changes when the document does. Empty where the system can't tell."""


class Step(Shape):
    """More requests, or the document: made of `text`, or the reply to `download` as it is."""

    reads: dict[str, Read] = Field(default_factory=dict)
    """The next call's `replies` has each reply under the same key."""
    name: str = ""
    """A file name, whose suffix says how the document is parsed."""
    text: str = ""
    download: Read | None = None
    listed: tuple[Listed, ...] = ()
    """For a document that lists others."""


class BatchStep(Shape):
    """More requests, or the documents of many ids at once."""

    reads: dict[str, Read] = Field(default_factory=dict)
    """The next call's `replies` has each reply under the same key."""
    texts: dict[str, str] = Field(default_factory=dict)
    """By id, the `text` that `hub_connect` gives. The system has no id that is left out."""
