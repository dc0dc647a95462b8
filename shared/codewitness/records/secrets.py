"""Encryption of git credentials and webhook secrets at rest."""

from __future__ import annotations

import base64
import hashlib
import os
import secrets
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from codewitness.errors import SecretKeyLost
from codewitness.records.database import make_home
from codewitness.settings import Settings

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


ADVICE = (
    "Give every process the CODEWITNESS_SECRET_KEY, or the data folder's secret.key, that they were stored with. "
    "If that is lost, set each project's credential and webhook secret again."
)


def seal(settings: Settings, text: str) -> str:
    return _cipher(_secret_key(settings) or _make_secret_key(settings)).encrypt(text.encode()).decode()


def unseal(settings: Settings, sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    if key := _secret_key(settings):
        with suppress(InvalidToken):
            return _cipher(key).decrypt(sealed).decode()
    raise SecretKeyLost(f"The project's stored secrets cannot be decrypted. {ADVICE}")


def can_unseal(settings: Settings, sealed: str) -> bool:
    try:
        unseal(settings, sealed)
    except SecretKeyLost:
        return False
    return True


def _secret_key(settings: Settings) -> str:
    """The setting, or else the key in the data folder. Empty if there is neither."""
    path = settings.home / "secret.key"
    try:
        return settings.secret_key or path.read_text(encoding="utf-8-sig").strip()
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise SecretKeyLost(f"The secret key in the data folder cannot be read ({type(error).__name__}).") from None


def _make_secret_key(settings: Settings) -> str:
    from filelock import FileLock

    make_home(settings)
    with FileLock(settings.home / "secret.lock"):
        if not _secret_key(settings):
            draft = settings.home / "secret.new"
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                file.write(secrets.token_urlsafe(32))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(settings.home / "secret.key")
    return _secret_key(settings)


@cache
def _cipher(secret_key: str) -> Fernet:
    from cryptography.fernet import Fernet

    # The setting may be a phrase that a person chose, so it is stretched.
    key = hashlib.scrypt(secret_key.encode(), salt=b"codewitness secrets", n=2**14, r=8, p=1, dklen=32)
    return Fernet(base64.urlsafe_b64encode(key))
