"""What an approved agent keeps between runs."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote, urlsplit

from ._errors import BatonError


@dataclass(frozen=True)
class Credentials:
    agent_id: str
    jwt: str = field(repr=False)
    refresh_token: str = field(repr=False)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        try:
            return cls(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError) as error:
            raise BatonError(f"{path} does not hold an agent's credentials. Delete it to join again.") from error

    def save(self, path: Path) -> None:
        """Replaces the file in one step, with one that only its owner can read."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            json.dump(asdict(self), draft)
        Path(draft.name).replace(path)


def default_path(url: str, name: str) -> Path:
    """One file for each server and agent, so that no server is shown another's tokens."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return config / "baton" / "agents" / quote(urlsplit(url).netloc, safe="") / f"{quote(name, safe='')}.json"
