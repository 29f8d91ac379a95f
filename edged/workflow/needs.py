"""Which watches wait on which: a watch's `needs`."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from edged.core.errors import Invalid, suggest
from edged.workflow.workflow import Workflow


def check_needs(workflows: Mapping[str, Workflow]) -> None:
    """Raise `Invalid` unless every need is a watch that can fail, and none needs itself."""
    needs = {name: one.watch.spec.needs for name, one in workflows.items() if one.watch}
    for name, wanted in needs.items():
        for needed in wanted:
            if needed not in workflows:
                hint = suggest(needed, needs.keys() - {name})
                problem = f"there is no workflow or check of that name{hint}"
            elif not (watch := workflows[needed].watch):
                problem = "that has no watch"
            elif not (watch.checks or watch.triggers):
                problem = "that only runs on a schedule, so it never finds a fault"
            else:
                continue
            raise Invalid(f"'{name}' needs '{needed}', but {problem}", place=needed.place)
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        place = next(one.place for one in needs[cycle[0]] if one == cycle[1])
        raise Invalid(f"a watch cannot need itself: {' -> '.join(cycle)}", place=place) from None
