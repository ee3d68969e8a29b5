"""Run folders: the only code that writes one."""
