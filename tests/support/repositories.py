"""A tiny primitive that can be made worse in each way, and git repositories of it."""

import subprocess

from tests.support.submissions import manifest, write

_SOURCE = """#include <ladderboard.h>

static volatile uint8_t table[256], ballast[%(bytes)d] = {1};

__attribute__((noinline)) static void look_up(const uint8_t *secret) {
    table[%(look_up)s];
}

__attribute__((noinline)) static void decide(const uint8_t *secret) {
    if (%(decide)s)
        table[0] = 0;
}

int lb_custom(uint8_t *out, const uint8_t *secret, const uint8_t *public_input) {
    volatile double slow = ballast[0];
    for (int step = 0; step < %(steps)d; step++)
        slow = 3 / slow;
    look_up(secret);
    decide(secret);
    out[0] = secret[0] %(mix)s public_input[0];
    return 0; /* %(remark)s */
}
"""


def toy(*, steps=100, size=1, leaks=(), wrong=False, broken=False, remark="", **keys):
    """Its time goes with `steps`. `leaks` may hold "address" and "branch"."""
    code = _SOURCE % {
        "steps": steps,
        "bytes": size,
        "look_up": "secret[0]" if "address" in leaks else "0",
        "decide": "secret[0] & 1" if "branch" in leaks else "table[1]",
        "mix": "this is no C" if broken else "|" if wrong else "^",
        "remark": remark,
    }
    defaults = {
        "name": "toy",
        "operation": "custom",
        "primitive": "xor",
        "bytes": {"secret": 1, "public": 1, "out": 1},
        "vectors": ["answers.txt"],
    }
    return {
        "toy.c": code.encode(),
        "answers.txt": b"secret = 03\npublic = 05\nout = 06\n",
        "ladderboard.toml": manifest(**defaults | keys),
    }


def under(folder, tree):
    return {f"{folder}/{path}": data for path, data in tree.items()}


class Repo:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def commit(self, tree, message="A change"):
        write(self.folder, tree)
        self.git("add", "--ignore-removal", "--", *tree or ["."])
        self.git("commit", "--allow-empty", "--no-verify", "--message", message)
        return self.git("rev-parse", "HEAD")

    def pin(self, path, url, commit):
        self.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
        return self.commit(
            {".gitmodules": f'[submodule "s"]\npath = {path}\nurl = {url}\n'.encode()}
        )
