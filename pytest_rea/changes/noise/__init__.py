"""Rules that recognize values which an application writes on every save, such as timestamps and ids."""
