"""Workflow files, compiled onto the graph engine."""

from edged.workflow.catalogue import Catalogue
from edged.workflow.lookout import Lookout
from edged.workflow.services import Services
from edged.workflow.workflow import Definition, Workflow

__all__ = ["Catalogue", "Definition", "Lookout", "Services", "Workflow"]
