"""Files as their own packages write them, and as they go wrong."""

import io
import json
import pickle
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import chipwhisperer as cw
import numcodecs
import numpy as np
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st

from ladderboard_leakage.captures import BadCapture, Capture, open_capture
from ladderboard_leakage.captures.project import write_project
from ladderboard_leakage.grouping import by_content

RNG = np.random.default_rng(1)
TRACES = RNG.integers(-500, 500, (43, 70), dtype=np.int16)
GROUPS = RNG.permutation(43).astype(np.uint8) % 2
TEXTS = np.where(GROUPS[:, None], RNG.integers(256, size=(43, 16)), 7).astype(np.uint8)
KEYS = np.zeros((43, 16), np.uint8)
needs_zarr_3 = pytest.mark.skipif(zarr.__version__ < "3", reason="zarr 3 needs Python 3.11")


def read(source):
    with open_capture(source) as capture:
        return np.concatenate(list(capture.blocks())), by_content(capture).groups


def assert_whole(source):
    traces, groups = read(source)
    assert np.array_equal(traces, TRACES) and np.array_equal(groups, GROUPS)


def npz(save=np.savez, **arrays):
    save(file := io.BytesIO(), **{"traces": TRACES, "groups": GROUPS} | arrays)
    return file


def zipped(folder, rename=lambda name: name):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(each for each in folder.rglob("*") if each.is_file()):
            archive.writestr(rename(path.relative_to(folder).as_posix()), path.read_bytes())
        archive.writestr("__MACOSX/._p.cwp", b"\0")
    return file


def project(folder, keys=KEYS):
    made = cw.create_project(str(folder / "p"))
    made.traces.seg_len, made.traces.seg_ind_max = 30, 29
    for wave, text, key in zip(TRACES, TEXTS, keys, strict=True):
        made.traces.append(cw.Trace(wave, bytearray(text), None, key))
    made.save()
    return folder / "p.cwp"


def zarr_project(folder, version=3, **options):
    group = zarr.create_group(folder, zarr_format=version, attributes={"len": 43})
    for name, values in {"traces": TRACES, "plaintexts": TEXTS, "keys": KEYS}.items():
        shape = (100, values.shape[1])
        array = group.create_array(
            name, shape=shape, dtype=values.dtype, chunks=(20, 32), **options
        )
        array[:43] = values
    return folder


@pytest.mark.parametrize(
    "file",
    [
        npz(),
        npz(np.savez_compressed),
        npz(traces=np.asfortranarray(TRACES)),
        npz(traces=TRACES.astype(">f4"), groups=GROUPS.astype(bool)),
        npz(groups=GROUPS.astype(float)[:, None], notes=np.array([{}, None])),
    ],
)
def test_an_npz_however_it_was_saved(file):
    assert_whole(file)


@pytest.mark.parametrize(
    "texts", [TEXTS.astype(float), [bytes(row).hex() for row in TEXTS], 300 * GROUPS.astype(int)]
)
def test_plaintexts_of_any_plain_type_give_the_groups(texts):
    np.savez(file := io.BytesIO(), traces=TRACES, plaintexts=texts)
    assert len(set(read(file)[1] ^ GROUPS)) == 1


def test_a_project_on_disk_zipped_and_from_windows(tmp_path):
    path = project(tmp_path, keys=[None] * 43)
    assert_whole(path)
    assert_whole(zipped(tmp_path, lambda name: f"my capture/{name}"))
    path.write_bytes(
        b"\xef\xbb\xbf" + path.read_bytes().replace(b"/", b"\\").replace(b"\n", b"\r\n")
    )
    assert_whole(zipped(tmp_path, lambda name: name.replace("/", "\\")))


def test_a_project_without_its_data_says_so(tmp_path):
    path = project(tmp_path)
    with pytest.raises(BadCapture, match="zip it together"):
        read(io.BytesIO(path.read_bytes()))
    shutil.rmtree(tmp_path / "p_data")
    with pytest.raises(BadCapture, match="is missing"):
        read(path)


def test_chipwhisperer_imports_an_exported_zip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_project(Capture(43, 70, lambda: iter([TRACES]), plaintexts=TEXTS), Path("out.zip"))
    opened = cw.import_project("out.zip")
    assert np.array_equal(list(opened.waves), TRACES) and np.array_equal(
        list(opened.textins), TEXTS
    )
    assert_whole(Path("out.zip"))


@needs_zarr_3
@pytest.mark.parametrize(
    ("version", "options"),
    [
        (3, {"compressors": None}),
        (3, {}),
        (2, {"compressors": numcodecs.Blosc()}),
        (2, {"compressors": numcodecs.GZip(), "order": "F"}),
        (2, {"compressors": numcodecs.LZ4()}),
    ],
)
def test_zarr_in_a_folder_and_zipped_and_with_a_chunk_cut_or_lost(tmp_path, version, options):
    assert_whole(zarr_project(tmp_path, version, **options))
    assert_whole(zipped(tmp_path))
    chunk = tmp_path / "traces" / ("c/1/1" if version == 3 else "1.1")
    chunk.write_bytes(chunk.read_bytes()[:-30])
    with pytest.raises(BadCapture, match="cut short or damaged"):
        read(tmp_path)
    chunk.unlink()
    with pytest.raises(BadCapture, match="is missing"):
        read(tmp_path)


@needs_zarr_3
def test_the_two_groups_of_cwtvla(tmp_path):
    root = zarr.create_group(tmp_path, zarr_format=2)
    for test in ("Text-16", "Key-16"):
        for number, values in enumerate((TRACES[:20], TRACES[20:]), 1):
            root.create_array(f"board/{test}/traces/group{number}", data=values.astype(float))
    traces, groups = read(tmp_path / "board" / "Key-16")
    assert np.array_equal(traces, TRACES) and list(groups) == [0] * 20 + [1] * 23
    with pytest.raises(BadCapture, match="several sets of traces: board/Key-16"):
        read(tmp_path)


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    objects = np.array([[Touching(tmp_path / "touched")]] * 43)
    for name in ("traces", "groups"):
        with pytest.raises(BadCapture, match="object"):
            read(npz(**{name: objects}))
    assert_whole(npz(keys=objects))
    about = {"shape": [43, 1], "chunks": [43, 1], "dtype": "<i2", "order": "C", "fill_value": 0}
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/.zarray").write_text(
        json.dumps(about | {"filters": [{"id": "pickle"}], "compressor": None})
    )
    (tmp_path / "traces/0.0").write_bytes(pickle.dumps(objects))
    with pytest.raises(BadCapture, match="stored with pickle"):
        read(tmp_path)
    assert not (tmp_path / "touched").exists()


def with_value(value):
    traces = TRACES.astype(np.float32)
    traces[41, 5] = value
    return traces


def cut_npy():
    np.save(file := io.BytesIO(), TRACES)
    return io.BytesIO(file.getvalue()[:-200])


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (io.BytesIO(), "empty"),
        (io.BytesIO(b"1,2,3\n"), "not an .npz"),
        (io.BytesIO(npz().getvalue()[:3000]), "cut short"),
        (cut_npy(), "cut short: it has 41 rows of 43"),
        (npz(traces=np.array([[1, 2], [3]], object)), "ragged"),
        (npz(traces=with_value(np.nan)), "sample 5 of trace 41 is NaN"),
        (npz(traces=with_value(-np.inf)), "sample 5 of trace 41 is infinite"),
        (npz(traces=TRACES[0]), "one row a trace"),
        (npz(traces=TRACES[:0]), "0 traces"),
        (npz(traces=TRACES.astype(complex)), "not real numbers"),
        (npz(groups=GROUPS[1:]), "42 entries for 43 traces"),
        (npz(plaintexts=np.vstack([TEXTS, TEXTS])), "86 rows for 43 traces"),
        (npz(groups=GROUPS + 1), "has the value 2"),
        (
            npz(lambda file, traces, groups: np.savez(file, waves=traces)),
            "it holds the arrays waves",
        ),
    ],
)
def test_bad_files_name_their_fault(file, words):
    with pytest.raises(BadCapture, match=words):
        read(file)


@given(st.integers(0, 6500), st.integers(1, 255))
def test_a_damaged_byte_is_noticed_or_harmless(at, change):
    data = bytearray(npz().getvalue())
    data[at % 200 if change % 2 else -at % len(data)] ^= change
    with suppress(BadCapture):
        assert_whole(io.BytesIO(data))


@pytest.mark.parametrize(
    ("keys", "texts", "words"),
    [
        (KEYS, KEYS, "same key"),
        (None, RNG.integers(256, size=(43, 16)), "no one plaintext"),
        (np.arange(43)[:, None] // 10, None, "no one key"),
        (np.arange(43)[:, None] // 22, TEXTS, "say which"),
    ],
)
def test_groups_in_doubt_are_asked_for(keys, texts, words):
    with pytest.raises(BadCapture, match=words):
        by_content(Capture(43, 70, None, keys=keys, plaintexts=texts))
