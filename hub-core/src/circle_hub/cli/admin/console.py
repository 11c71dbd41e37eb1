"""`circle-hub console`."""

import typer

from ...wording import MESSAGES
from ..shell import AsJson, AsUser, opened


def console(context: typer.Context, user: AsUser = None, as_json: AsJson = False) -> None:
    """Print a link that signs a browser in to the console, once, within ten minutes."""
    with opened(context, as_json, user) as shell:
        link = shell.hub.sessions.sign_in_link(shell.caller)
        shell.done(link, "link_alone")
        if not as_json:
            shell.write(MESSAGES.say(shell.language, "link_made", user=link["user"]), error=True)
