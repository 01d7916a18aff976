"""Tiers that the user picks by name, and the messages that ask for a choice."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rhythmlab.corpus.tiers import Tier, matches
from rhythmlab.errors import TierChoiceNeeded, suggestion


def _names(tiers: Sequence[Tier]) -> tuple[str, ...]:
    return tuple(tier.name for tier in tiers)


def _listed(tiers: Sequence[Tier]) -> str:
    """The tiers for a message, each with its participant if it has one."""
    entries = []
    for tier in tiers:
        if tier.participant:
            entries.append(f"'{tier.name}' ({tier.participant})")
        else:
            entries.append(f"'{tier.name}'")
    return ", ".join(entries)


def require_unique(chosen: Sequence[Tier], tiers: Sequence[Tier], source: Path) -> None:
    """Fail if one of the `chosen` shares its name with another of the `tiers`."""
    name_counts = Counter(_names(tiers))
    for tier in chosen:
        if name_counts[tier.name] > 1:
            raise TierChoiceNeeded(
                f"{source} has two tiers named '{tier.name}', which is ambiguous. Rename one.",
                (tier.name, tier.name),
            )


def require_no_choice(candidates: Sequence[Tier], holding: str, setting: str, source: Path) -> None:
    """Fail if there are several candidates, and name the `setting` that chooses among them."""
    if len(candidates) > 1:
        raise TierChoiceNeeded(
            f"{source} has several tiers that could hold the {holding}: {_listed(candidates)}. "
            f"Choose with --set {setting}=NAME (with make: SET={setting}=NAME). Where the name "
            "differs from file to file, give several names, separated by commas. For several "
            "speakers, give each a manifest row with its 'tier'.",
            _names(candidates),
        )


def named(tiers: Sequence[Tier], wanted: str, source: Path) -> list[Tier]:
    """The tiers that a name, or a list of names and wildcard patterns, picks."""
    chosen = [tier for tier in tiers if tier.name == wanted]
    if not chosen:
        patterns = [wanted, *wanted.split(",")]  # a comma may also be part of a name
        for tier in tiers:
            if any(matches(tier.name, pattern) for pattern in patterns):
                chosen.append(tier)
    if not chosen:
        present = _listed(tiers) or "none"
        nearest = suggestion(wanted, _names(tiers))
        raise TierChoiceNeeded(
            f"{source} has no tier '{wanted}'. It has {present}.{nearest}", _names(tiers)
        )
    require_unique(chosen, tiers, source)
    return chosen


def require_different_speakers(chosen: Sequence[Tier], wanted: str, source: Path) -> None:
    """Several tiers can be used together only if each has a participant of its own."""
    participants = {tier.participant for tier in chosen if tier.participant}
    if len(chosen) > 1 and len(participants) < len(chosen):
        raise TierChoiceNeeded(
            f"{source}: '{wanted}' picks {_listed(chosen)}, and nothing says that they are "
            "different speakers. Pick one, or give each a manifest row with its 'speaker' and "
            "'tier'.",
            _names(chosen),
        )
