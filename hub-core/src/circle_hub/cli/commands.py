"""Each command: the `module:name` of its function or group, and its line in the help."""

NEED_A_HUB = (
    "gate",
    "verify",
    "backup",
    "rebuild",
    "key show",
    "pack freeze",
    "pack outdated",
    "pack upgrade",
    "eval score",
    "run show",
    "finding list",
    "run report",
    "run export",
    "knowledge resolve",
    "knowledge diff",
    "knowledge search",
)
"""These commands fail, and create nothing, if there is no Hub yet."""

ABOUT_THE_INSTALLATION = (
    "pack list",
    "pack check",
    "ruling list",
    "rule list",
    "rule show",
    "doctor",
)
"""Read-only commands that describe the installed packs, and so work with no Hub yet."""

SERVERS = ("serve", "stdio", "service", "connect")
"""Commands that start a server, or print the configuration for one."""

COMMANDS = {
    "demo": ("cases.demo:demo", "Play a whole review with scripted agents."),
    "review": ("cases.review:review", "Have one agent review cases, and another verify it."),
    "check": ("cases.check:check", "Show what code finds in local files."),
    "serve": ("admin.serve:serve", "Serve MCP over HTTP."),
    "stdio": ("admin.serve:stdio", "Serve MCP over standard input and output."),
    "connect": ("admin.connect:connect", "Print an MCP client's configuration."),
    "call": ("cases.call:call", "Make one tool call from the shell."),
    "run": ("cases.run:app", "List, show, report and share runs."),
    "finding": ("cases.finding:app", "List findings, and dismiss, confirm or reopen them."),
    "product": (
        "admin.product:app",
        "Add, list and remove products that need no pack of their own.",
    ),
    "rule": ("cases.rule:app", "List and explain the rules by which code finds faults."),
    "knowledge": ("admin.knowledge:app", "Import, sync, list, resolve, diff and search builds."),
    "pack": ("admin.pack:app", "Install, upgrade, pin and write packs."),
    "ruling": ("admin.ruling:app", "Approve a value for a task's judgment."),
    "eval": ("cases.evaluating:app", "Plant known faults, and score models on them."),
    "gate": ("cases.gate:gate", "Pass only if cases are verified, and no severe finding is open."),
    "console": ("admin.console:console", "Print a one-time sign-in link."),
    "resource": ("admin.resources:app", "Connect and test the business systems."),
    "bed": ("admin.beds:app", "Add, test, list and free the devices that tasks execute on."),
    "authorize": ("admin.beds:authorize", "Let a user execute some classes of commands on a bed."),
    "var": ("admin.resources:variables", "Manage the variables that settings name."),
    "secret": ("admin.resources:secrets", "Enter and list secrets. No value is ever shown."),
    "schedule": ("admin.schedule:app", "List and time the jobs that serve runs."),
    "verify": ("admin.integrity:verify", "Check the records, or an exported run."),
    "key": ("admin.integrity:keys", "Show the Hub's public key."),
    "backup": ("admin.integrity:backup", "Write a backup."),
    "restore": ("admin.integrity:restore", "Fill an empty Hub from a backup."),
    "rebuild": ("admin.integrity:rebuild", "Make the indexes again from the records."),
    "doctor": ("admin.integrity:doctor", "Check the installation, and say what to mend."),
    "service": ("admin.unit:service", "Print a unit file for systemd or launchd."),
    "user": ("admin.people:users", "Manage users and their packs."),
    "token": ("admin.people:tokens", "Manage tokens."),
}
