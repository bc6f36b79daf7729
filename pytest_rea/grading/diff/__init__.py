"""The diff engine behind `unchanged` and `matches_end`, which drafting, the audit and the report reuse."""
