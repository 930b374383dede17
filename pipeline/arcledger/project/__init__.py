"""A project's folders, its parameters, and making a new one."""
