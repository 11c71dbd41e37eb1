"""The form that enters a secret, on the pages of resources and of beds."""

from ..visit import Visit
from .forms import State, ticked
from .notices import done


def enter_secret(visit: Visit) -> object:
    name, admin = visit.sent("name"), visit.hub.secret_admin
    admin.set_secrets(visit.caller, {name: visit.sent("value")}, also=ticked(visit, "also"))
    return done(visit, "secret", name=name, to=", ".join(admin.use_of(visit.caller, name).goes_to))


def secret_state(visit: Visit, name: str) -> State:
    """The form's state, so that a password goes only to the addresses that the form showed."""
    use = visit.hub.secret_admin.use_of(visit.caller, name)
    return {"to": use.goes_to, "offered": use.offered}
