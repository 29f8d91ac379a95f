"""A device whose tools are the `@edged.tool` functions of a Python module."""

from edged.devices import Context, Functions, FunctionTool, Invalid, Name, Spec, load_python


class PythonSettings(Spec, frozen=True, kw_only=True):
    module: Name


class Python(Functions):
    Settings = PythonSettings

    def __init__(self, settings: PythonSettings, context: Context):
        module = settings.module
        tools = [one for one in vars(load_python(module)).values() if isinstance(one, FunctionTool)]
        if not tools:
            raise Invalid(f"'{module}' has no function marked @edged.tool", place=module.place)
        super().__init__(tools, f"python:{module}", context)
