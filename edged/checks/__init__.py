"""The site file's `checks`. Each compiles to a workflow, and to what that needs of the host."""

from edged.checks.site import CompiledCheck, compile_checks, with_host

__all__ = ["CompiledCheck", "compile_checks", "with_host"]
