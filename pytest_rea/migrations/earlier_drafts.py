"""What the drafts of earlier releases contained, for updating a task whose draft was not kept."""

# The names of the members of `ExemptionReason` for what those drafts could exempt too.
EARLIER_EXEMPTION_REASONS = frozenset(
    [
        *("DERIVED", "FORMAT", "UNSEEN_ORDER", "PROGRAMS_CHOICE", "INCIDENTAL", "LEFTOVER", "RESAVE"),
        *("RIGHT_ATTEMPT", "PLUGIN", "DECISION", "SPELLING", "MADE_UP", "NAME", "OWN_STATE"),
    ]
)
# By reading, the `ignore` patterns that those drafts wrote unconditionally, and that can let a wrong attempt pass.
RETIRED_EXEMPTIONS = {"mail/2": ("/messages/*/date",)}
