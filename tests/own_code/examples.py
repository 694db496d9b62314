"""What `ladderboard new` writes for each kind, and ways to spoil it."""

from ladderboard.curves import find_curve
from ladderboard.submission.variants import read_variants
from ladderboard_cli.commands.new import example_files
from tests.support.submissions import evaluated

X25519 = "crypto_scalarmult/curve25519/example"
DELAY = "for (volatile int turn = 0; turn < 40000; turn++) continue;"


def example(kind):
    files = example_files("example", find_curve("k283"), kind)
    return {path: text.encode() for path, text in files.items()}


def edited(tree, path, old, new):
    assert old.encode() in tree[path]
    return tree | {path: tree[path].replace(old.encode(), new.encode(), 1)}


def line_of(tree, path, text):
    return tree[path].partition(text.encode())[0].count(b"\n") + 1


def checks_of(tree, checks="verify", operation=None, budget=20):
    """Of the first variant, or of the one for this operation."""
    operations = [each.settings.operation for each in read_variants(tree)]
    index = operations.index(operation) if operation else 0
    return evaluated(tree, checks, budget=budget, index=index)[0].checks


def places(flow):
    return {(each.kind, each.file, each.line) for each in flow.findings}
