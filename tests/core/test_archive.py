import gzip
import io
import stat
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ladderboard.errors import BadInput, TooLarge
from ladderboard.submission.archive import MAX_ARCHIVE_BYTES, pack, unpack
from ladderboard.submission.tree import MAX_BYTES, MAX_FILES

TREE = {"ladderboard.toml": b"name = 'a'", "src/é.c": b"int x;" * 200}


def tar(*members, mode="w:gz"):
    """Each member is a name and bytes, or a name, a type and a target."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, *rest in members:
            member = tarfile.TarInfo(name)
            if len(rest) == 2:
                member.type, member.linkname = rest
                archive.addfile(member)
            else:
                member.size = len(rest[0])
                archive.addfile(member, io.BytesIO(rest[0]))
    return buffer.getvalue()


def zipped(files, links=()):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK if name in links else stat.S_IFREG) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


ORDINARY = {
    "canonical": pack(TREE),
    "plain tar": tar(*TREE.items(), mode="w"),
    "dot slash": tar(("./", tarfile.DIRTYPE, ""), *((f"./{k}", v) for k, v in TREE.items())),
    "Windows zip": zipped({"src\\": b""} | {k.replace("/", "\\"): v for k, v in TREE.items()}),
    "macOS zip": zipped(
        {k.replace("é", "e\u0301"): v for k, v in TREE.items()}
        | {"__MACOSX/._ladderboard.toml": b"\0", ".DS_Store": b"\0", "src/._a.c": b"\0"}
    ),
    "with git": tar(*TREE.items(), (".git/config", b"x")),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_forms_give_the_same_files(form):
    assert unpack(ORDINARY[form]) == TREE


def test_links_that_stay_inside_become_copies():
    archive = tar(
        ("a/f.c", b"x"),
        ("b", tarfile.SYMTYPE, "a"),
        ("a/g.c", tarfile.SYMTYPE, "../a/f.c"),
        ("c/h.c", tarfile.LNKTYPE, "a/f.c"),
    )
    assert unpack(archive) == dict.fromkeys(["a/f.c", "a/g.c", "b/f.c", "b/g.c", "c/h.c"], b"x")


REFUSED = {
    "parent": (tar(("../x", b"")), "leads outside"),
    "absolute": (tar(("/x", b"")), "leads outside"),
    "drive": (zipped({"C:\\x": b""}), "leads outside"),
    "backslashes": (zipped({"a\\..\\..\\x": b""}), "leads outside"),
    "symlink": (tar(("a/x", tarfile.SYMTYPE, "../../y")), "link 'a/x' leads outside"),
    "hard link": (tar(("x", tarfile.LNKTYPE, "/y")), "leads outside"),
    "zip link": (zipped({"x": b"/y"}, links=["x"]), "leads outside"),
    "circle": (tar(("a", tarfile.SYMTYPE, "b"), ("b", tarfile.SYMTYPE, "a")), "circle"),
    "pipe": (tar(("x", tarfile.FIFOTYPE, "")), "device or a pipe"),
    "clash": (tar(("a", b""), ("a/b", b"")), "both a file and a folder"),
    "deep": (tar(("a/" * 40 + "x", b"")), "nested deeper"),
    "long": (tar(("a" * 300, b"")), "255 bytes"),
    "control": (tar(("a\x1b[2J", b"")), "control character"),
    "empty": (b"", "not a .tar.gz or .zip"),
    "text": (b"hello" * 500, "not a .tar.gz or .zip"),
    "gzipped text": (gzip.compress(b"hello" * 500), "not a .tar.gz or .zip"),
    "xz": (tar(*TREE.items(), mode="w:xz"), "not a .tar.gz or .zip"),
    "tar cut between files": (tar(*TREE.items(), mode="w")[:1024], "cut short"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_archives_are_refused_with_the_cause(case):
    archive, words = REFUSED[case]
    with pytest.raises(BadInput, match=words):
        unpack(archive)


@pytest.mark.parametrize("archive", [pack(TREE), zipped(TREE)], ids=["tar.gz", "zip"])
def test_no_archive_that_is_cut_short_is_accepted(archive):
    for size in range(len(archive)):
        with pytest.raises(BadInput):
            unpack(archive[:size])


@pytest.mark.parametrize("make", [lambda files: tar(*files.items()), zipped], ids=["tar", "zip"])
def test_limits(make):
    with pytest.raises(TooLarge, match="64 MiB"):
        unpack(make({"zeros": bytes(MAX_BYTES + 1)}))
    with pytest.raises(TooLarge, match="5000 files"):
        unpack(make({str(index): b"" for index in range(MAX_FILES + 1)}))
    with pytest.raises(TooLarge, match="16 MiB"):
        unpack(make(TREE) + bytes(MAX_ARCHIVE_BYTES))


def test_links_cannot_multiply_past_the_limit():
    links = [(f"{n + 1}/{side}", tarfile.SYMTYPE, f"../{n}") for n in range(20) for side in "ab"]
    with pytest.raises(TooLarge):
        unpack(tar(("0/f", b"x"), *links))


@given(st.sampled_from(list(ORDINARY.values())), st.data())
def test_damage_is_refused_or_harmless(archive, data):
    damaged = bytearray(archive)
    for _ in range(3):
        damaged[data.draw(st.integers(0, min(len(archive), 2000) - 1))] = data.draw(
            st.integers(0, 255)
        )
    with suppress(BadInput):
        assert not any(path.startswith(("/", "../")) for path in unpack(bytes(damaged)))


@given(st.dictionaries(st.text("abé -", min_size=1, max_size=150 // 2), st.binary(), min_size=1))
def test_packing_keeps_the_files_and_ignores_their_order(tree):
    assert unpack(pack(tree)) == tree
    assert pack(dict(reversed(tree.items()))) == pack(tree)
