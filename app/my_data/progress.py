"""Shows the session's background work in a job bar."""

from app.my_data.session import DataSession
from widgets.job_bar import JobBar


def follow_work(bar: JobBar, session: DataSession) -> None:
    """Lets the bar show the session's progress. The bar's owner says when it is on show."""
    bar.cancel_requested.connect(session.cancel)
    for runner in session.runners:
        runner.progressed.connect(bar.show_progress)
        runner.busy_changed.connect(lambda: bar.show_progress(0, "Working"))
