"""Each command: the `module:name` of its function or group, and its line in the help."""

COMMANDS = {
    "demo": ("demo:demo", "Play a whole review with scripted agents."),
    "check": ("check:check", "Show what code finds in local files."),
    "serve": ("serve:serve", "Serve MCP over HTTP."),
    "stdio": ("serve:stdio", "Serve MCP over standard input and output."),
    "connect": ("connect:connect", "Print an MCP client's configuration."),
    "call": ("call:call", "Make one tool call from the shell."),
    "run": ("run:app", "List, show, report and share runs."),
    "knowledge": ("knowledge:app", "Import, sync, list, resolve, diff and search builds."),
    "pack": ("pack:app", "Install, list, upgrade and write packs."),
    "ruling": ("ruling:app", "Rule a judgment's value acceptable."),
    "gate": ("gate:gate", "Pass only if a file has a result with some outcome."),
    "console": ("console:console", "Print a one-time sign-in link."),
    "resource": ("resources:app", "Connect and test the business systems."),
    "var": ("resources:variables", "Manage the variables that settings name."),
    "secret": ("resources:secrets", "Enter and list secrets. No value is ever shown."),
    "schedule": ("schedule:app", "List and time the jobs that serve runs."),
    "user": ("people:users", "Manage users and their packs."),
    "token": ("people:tokens", "Manage tokens."),
}
