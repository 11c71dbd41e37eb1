"""Where wheels come from: a team's index, the machine's mirror, a folder, or a build."""
