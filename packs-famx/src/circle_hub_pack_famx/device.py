"""The appliance's command classes, and how to identify it. All of this is assumed."""

import re

from circle_hub_contracts import CommandClass, Device, DeviceMode, Identity

from .build_names import read_build_name
from .wording import MESSAGES

_CONFIGURATION = DeviceMode(prompt=r"\(config[^)]*\)#", enter="config terminal", leave="exit")
_SYSTEM = (
    *("system", "reboot", "shutdown", "upgrade", "license", "debug", "user", "passwd", "admin"),
    *("config", "write", "copy", "enable", "disable", "exit", "quit"),
    *("ssh", "telnet", "ping", "ping6", "traceroute", "nslookup"),
)
"""Commands on the device's power, accounts, saved state or session, or that reach another host."""


def device() -> Device:
    system = tuple(f"{verb}{name}" for name in _SYSTEM for verb in ("", "no ", "clear "))
    return Device(
        classes=(
            CommandClass(
                id="read", title=MESSAGES.text("class_read"), commands=("show",), changes=False
            ),
            CommandClass(
                id="config",
                title=MESSAGES.text("class_config"),
                commands=("*",),
                mode=_CONFIGURATION,
            ),
            CommandClass(
                id="system",
                title=MESSAGES.text("class_system"),
                commands=system,
                mode=_CONFIGURATION,
            ),
        ),
        probes=("show version",),
    )


def identity_in(version: str) -> Identity:
    words = re.findall(r"[\w.-]+", version)
    build = next((each for each in words if "_" in each and read_build_name(each, {})), None)
    labelled = (
        rf"(?im)^[^\S\n]*{label}\s*:\s*(\S+)" for label in (r"serial\s*number", r"host\s*name")
    )
    names = (name for pattern in labelled for name in re.findall(pattern, version))
    return Identity(build=build, names=tuple(names))
