"""A site's workflows, bound to its devices."""

import shutil
from collections.abc import Iterator, Mapping

from edged.site.site import Site
from edged.syntax import Item, Name, parse
from edged.workflow import Catalogue, Workflow, check_needs


def load_workflows(site: Site) -> dict[str, Workflow]:
    find, workflows = Catalogue(site.graph_folders, site.file), {}
    for name, entry in site.spec.workflows.items():
        graph = entry.graph or parse(Item.of(name, entry.place), Name)
        workflows[name] = Workflow.load(
            name, graph, entry.devices, site.devices, find, entry.inputs, entry.watch
        )
    for name, check in site.checks.items():
        graph, sources = parse(Item.of(name, check.place), Name), {name: check.source}
        workflows[name] = Workflow.load(name, graph, {}, site.devices, sources.__getitem__)
    if not site.is_partial:
        check_needs(workflows)
    return workflows


def site_warnings(site: Site, workflows: Mapping[str, Workflow]) -> Iterator[str]:
    """Whatever is valid, and yet will not do what its author may expect."""
    for name, workflow in workflows.items():
        yield from (f"with the inputs of '{name}', {error}" for error in workflow.input_errors)
    yield from site.spec.policy.shadowed(site.devices)
    watched = {name for one in workflows.values() if one.watch for name in one.watch.devices}
    for device in site.devices.values():
        for needed in set(device.needs) - watched:
            yield f"'{device.name}' needs '{needed}', to no effect, since no watch reads that"
    if site.spec.model and (problem := site.spec.model.problem()):
        yield f"decisions will be unsure, because {problem}"
    for name, to in site.spec.notify.items():
        if problem := to.problem():
            yield f"'{name}' cannot be notified: {problem}"
    if site.spec.operators and not shutil.which("ssh-keygen"):
        yield "no operator's command can be taken without ssh-keygen; install openssh-client"
    if approvers := site.spec.policy.approvers:
        yield from approvers.unknown()
