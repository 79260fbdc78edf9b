"""Puts a new build of the static site in its folder, and leaves alone what the user keeps there."""

import os
from contextlib import suppress
from pathlib import Path

from edgar_assets.errors import InputError

MANIFEST = ".edgar-assets-site"  # the files that a build wrote, which are all that the next may replace or remove


def require_empty_or_site_folder(out: Path) -> None:
    is_free = out.is_dir() and ((out / MANIFEST).exists() or not any(out.glob("[!.]*")))
    if out.exists() and not is_free:
        raise InputError(f"{out} holds other files, which building could replace. Choose a new or empty folder.")


def replace_build(out: Path, draft: Path) -> int:
    """Returns the new build's size in bytes."""
    manifest = out / MANIFEST
    old = set(manifest.read_text(encoding="utf-8").splitlines()) if manifest.exists() else set()
    sizes = {path.relative_to(draft).as_posix(): path.stat().st_size for path in draft.rglob("*") if path.is_file()}
    new = set(sizes)
    if taken := sorted(name for name in new - old if (out / name).exists()):
        raise InputError(f"{out / taken[0]} is not from an earlier build, and the site needs its name. Move it.")
    manifest.write_text("\n".join(sorted(old | new)), encoding="utf-8")  # in case this is interrupted
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)
    for name in old - new:
        if (out / name).resolve().is_relative_to(out.resolve()):
            (out / name).unlink(missing_ok=True)
            with suppress(OSError):  # the folder holds something else
                os.removedirs((out / name).parent)
    manifest.write_text("\n".join(sorted(new)), encoding="utf-8")
    (out / ".nojekyll").touch()
    return sum(sizes.values())
