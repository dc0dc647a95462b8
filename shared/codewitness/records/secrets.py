"""Encryption of git credentials and webhook secrets at rest."""

from __future__ import annotations

import base64
import hashlib
import os
import secrets
from functools import cache
from typing import TYPE_CHECKING

from codewitness.errors import InvalidSettings
from codewitness.records.database import make_home
from codewitness.settings import Settings

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal(settings: Settings, text: str) -> str:
    return _cipher(_secret_key(settings)).encrypt(text.encode()).decode()


def unseal(settings: Settings, sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher(_secret_key(settings)).decrypt(sealed).decode()
    except InvalidToken:
        raise InvalidSettings(
            "A stored secret cannot be decrypted. Every process needs the CODEWITNESS_SECRET_KEY that it was "
            "stored with; if that is lost, set the project's credential and webhook secret again."
        ) from None


def _secret_key(settings: Settings) -> str:
    """The setting, or else a key that is made once and kept in the data folder."""
    if settings.secret_key:
        return settings.secret_key
    path = settings.home / "secret.key"
    if not path.exists():
        from filelock import FileLock

        make_home(settings)
        with FileLock(settings.home / "secret.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                    file.write(secrets.token_urlsafe(32))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
    return path.read_text().strip()


@cache
def _cipher(secret_key: str) -> Fernet:
    from cryptography.fernet import Fernet

    # The setting may be a phrase that a person chose, so it is stretched.
    key = hashlib.scrypt(secret_key.encode(), salt=b"codewitness secrets", n=2**14, r=8, p=1, dklen=32)
    return Fernet(base64.urlsafe_b64encode(key))
