"""The command that serves the app, and its options. Streamlit loads only once it runs."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from mlcore.cli.terminal import open_inputs, say
from mlcore.data.errors import DataError
from mlcore.runtime.memory import SHARE_OF_MACHINE, budget
from mlcore.runtime.paths import app_folder
from mlcore.workspace.policy import Policy, folder_named

GB = 1e9
EVERY_INTERFACE = ("", "0.0.0.0", "::")
LOOPBACK = ("localhost", "127.0.0.1")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", metavar="NAME", help="listen on this name or address, and start sessions only for it")
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help="also serve this name")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    group = parser.add_argument_group("keeping visitors' work")
    group.add_argument(
        "--workspace",
        type=folder_named,
        default=Policy().folder,
        metavar="DIR|none",
        help="where uploads and decisions are stored; none keeps them in memory (default: %(default)s)",
    )
    for flag, size, whose in (
        ("--quota", Policy.quota, "all visitors"),
        ("--visitor-quota", Policy.visitor_quota, "each"),
    ):
        about = f"the uploads that {whose} may keep (default: {size / GB:g})"
        group.add_argument(flag, type=_gigabytes, default=size, metavar="GB", help=about)
    about = "delete a visitor's work once they have been away this long (default: never)"
    group.add_argument("--expire-after", type=_positive, metavar="DAYS", help=about)
    about = "serve nothing, but write all the work in the workspace to this folder as saved analyses"
    group.add_argument("--recover", type=Path, metavar="DIR", help=about)
    about = f"the server's memory budget (default: {SHARE_OF_MACHINE:.0%}% of the machine or container)"
    group.add_argument("--memory", type=_gigabytes, metavar="GB", help=about)


def check_options(parser: ArgumentParser, arguments: Namespace) -> None:
    if arguments.host in EVERY_INTERFACE and not arguments.allow_host:
        parser.error("listening on every interface needs --allow-host NAME, the name that visitors will type")
    if not 0 < (arguments.port or 1) < 65536:
        parser.error("--port must be from 1 to 65535")


def serve(arguments: Namespace) -> int:
    if arguments.recover:
        from mlcore.cli.recover import recover

        return recover(arguments.workspace, arguments.recover)

    from streamlit.web import cli

    from mlcore.analysis.cluster import on_cluster
    from mlcore.ui import store
    from mlcore.ui.offline import stop_address_lookups
    from mlcore.workspace.database import StorageError

    stop_address_lookups()
    budget.chosen = arguments.memory
    opening = open_inputs(arguments.files, arguments.reading) if arguments.files else None
    policy = Policy(arguments.workspace, arguments.quota, arguments.visitor_quota, arguments.expire_after)
    try:
        store.start(policy, opening)
    except StorageError as error:
        raise DataError(
            f"The workspace in {policy.folder} cannot be used: {error}. Give --workspace another folder, or none."
        ) from None
    if arguments.host not in (None, *LOOPBACK):
        say("Labelweave has no login: anyone who can reach this address can use it, and see the files it opened on.")
    with on_cluster(arguments.dask):
        cli.main(["run", str(app_folder() / "app.py"), *server_flags(arguments)], standalone_mode=False)
    return 0


def server_flags(arguments: Namespace) -> list[str]:
    """What to tell Streamlit besides .streamlit/config.toml. The address never changes without the allowed hosts."""
    host = LOOPBACK[1] if arguments.host is None else arguments.host
    names = [*arguments.allow_host, *(LOOPBACK if host in (*LOOPBACK, *EVERY_INTERFACE) else [host])]
    flags = [f"--server.address={host or '0.0.0.0'}", *(f"--server.allowedHosts={name}" for name in names)]
    if host not in LOOPBACK:
        flags.append(f"--browser.serverAddress={names[0]}")
    if arguments.port:
        flags.append(f"--server.port={arguments.port}")
    if arguments.no_browser:
        flags.append("--server.headless=true")
    return flags


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text} is not a number above 0")


def _gigabytes(text: str) -> int:
    return math.ceil(_positive(text) * GB)
