"""Makes counts end each test of `power`, so that no result depends on the budget."""

from ladderboard_workers.checks.power import attacks, contrast, intermediates


def limit_traces(monkeypatch, rounds=contrast.ENOUGH_ROUNDS):
    monkeypatch.setattr(contrast, "MOST_ROUNDS", rounds)
    monkeypatch.setattr(intermediates, "MORE_PAIRS", 0)
    monkeypatch.setattr(attacks, "PROFILES", (128,))
