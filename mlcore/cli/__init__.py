"""The `labelweave` command. Heavy libraries load only once a command needs them."""

import io
import sys
from collections.abc import Sequence

from mlcore.cli.arguments import flag, parse
from mlcore.data.errors import DataError, Question

BAD_INPUT, INTERRUPTED = 1, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale's encoding may lack the letters of a label
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        from mlcore.cli import commands

        return getattr(commands, arguments.command)(arguments)
    except Question as question:
        answers = [f"  {flag(question.field, value)}: {meaning}" for value, meaning in question.answers.items()]
        message = "\n".join([f"{question.question} Add:", *(answers[:20] or [f"  {flag(question.field)} COLUMN ..."])])
    except DataError as error:
        message = str(error)
    except BrokenPipeError:
        return BAD_INPUT
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    except MemoryError:
        message = "There is not enough memory. Use fewer rows or labels."
    except KeyboardInterrupt:
        return INTERRUPTED
    print(f"labelweave: {message}", file=sys.stderr)
    return BAD_INPUT
