"""What participants can be asked to do. To add a task, subclass Task and list it here."""

from experiment.design.tasks.rating import Rating, RatingKeys
from experiment.design.tasks.same_different import SameDifferent, SameDifferentKeys
from experiment.design.tasks.task import Task
from experiment.design.tasks.triad import Triad
from experiment.design.tasks.two_choice import TwoChoice

TASKS: dict[str, Task] = {
    task.name: task for task in (Rating(), SameDifferent(), TwoChoice(), Triad())
}


class TaskKeys(RatingKeys, SameDifferentKeys):
    """The keys that tasks add to a study file."""
