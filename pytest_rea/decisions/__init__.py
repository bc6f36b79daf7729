"""Which aspects of an edit a prompt leaves unspecified, and the exemptions that follow."""
