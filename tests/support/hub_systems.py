"""A Hub in the test's process, connected to simulators and to a real WebDAV server."""

import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from cheroot import wsgi
from hub_reviews import case, mind_map, module
from wsgidav.wsgidav_app import WsgiDAVApp

from circle_hub.hub import Hub
from circle_hub.records import pointers
from circle_hub.settings import Settings
from circle_hub.tools import Channel
from circle_hub_demo.simulators import Platform

PASSWORD = 'canary "pass" &word/密码-7f3a'
TITLE = "bug to case 900123 idle timeout"
STEPS = "<p>Change the timeout.</p><p>Open connections &amp; sessions are <b>dropped</b>.</p>"
LOGIN, DOCUMENT = "/oauth/login/", "/agile/get_case_data/"


class Admin:
    """The admin's moves on a Hub, whose clock the test can put forward."""

    def __init__(self, data=None, database_url=None, hub=None, **settings):
        self.ahead = timedelta()
        self.hub = hub or Hub(
            Settings(data=data, database_url=database_url, lang="en", **settings),
            lambda: datetime.now(UTC) + self.ahead,
        )
        self.caller = self.hub.local_caller()
        self.fetch = self.connectors.fetch

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hub.close()

    def __getattr__(self, part):
        return getattr(self.hub, part)

    def add(self, name, pack=None, secret=None, **settings):
        login = {"username": "tester", "password": f"${{secret:{name}-login}}"} if secret else {}
        given = login | {key: str(value) for key, value in settings.items()}
        self.resource_admin.add_resource(self.caller, name, pack or name, given)
        if secret:
            self.enter(name, secret)

    def enter(self, name, secret, *others):
        self.secret_admin.set_secrets(self.caller, {f"{name}-login": secret}, [name, *others])

    def connect(self, platform, password=PASSWORD, **settings):
        self.add("agile", url=platform.url, secret=password, **settings)
        self.add("plm", url=platform.url, login_from="agile")

    def forget_systems(self):
        self.ahead = timedelta()
        with self.store.write() as connection:
            for prefix in (
                "resource/",
                "resource-health/",
                "secret/",
                "login/",
                "rate-limit/",
                "variable/",
            ):
                for name in pointers.under(connection, prefix):
                    pointers.put(connection, prefix + name, None)

    def tried(self, name):
        return self.resource_admin.try_resource(self.caller, name)

    def call(self, tool, **arguments):
        return self.hub.tools.call(tool, arguments | {"session": "s"}, Channel(self.caller)).body

    def review(self, target="agile:mindmap:4711", **more):
        return self.call("start_run", task="case-review.draft", target=target, **more)


def platform_with_a_map(**options):
    platform = Platform("tester", PASSWORD, **options)
    platform.add_document(4711, mind_map(module(1, case(1), case(2)), title=TITLE))
    platform.add_ticket("bug", 900123, "A new timeout drops connections", STEPS)
    return platform


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@contextmanager
def webdav(folder, passwords=None):
    """WsgiDAV on loopback. Gives its URL, and the method and path of every request."""
    users = {name: {"password": each} for name, each in (passwords or {}).items()}
    app = WsgiDAVApp(
        {
            "provider_mapping": {"/dav": str(folder)},
            "simple_dc": {"user_mapping": {"*": users or True}},
            "http_authenticator": {"accept_digest": False, "default_to_digest": False},
            "logging": {"enable": False},
            "verbose": 0,
        }
    )
    log = []

    def logging(environ, start_response):
        log.append((environ["REQUEST_METHOD"], environ["PATH_INFO"].encode("latin-1").decode()))
        return app(environ, start_response)

    server = wsgi.Server(("127.0.0.1", 0), logging, shutdown_timeout=0.1)
    server.prepare()
    thread = threading.Thread(target=server.serve)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.bind_addr[1]}/dav", log
    finally:
        server.stop()
        thread.join()
