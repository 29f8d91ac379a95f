"""Workflow files, compiled onto the graph engine."""

from edged.workflow.bound_watch import BoundWatch
from edged.workflow.catalogue import Catalogue
from edged.workflow.needs import check_needs
from edged.workflow.services import Services
from edged.workflow.workflow import Definition, Workflow

__all__ = ["BoundWatch", "Catalogue", "Definition", "Services", "Workflow", "check_needs"]
