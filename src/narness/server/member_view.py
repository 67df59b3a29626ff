"""One member's view of one workspace. Every query goes through here, and so cannot reach another."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from narness.server.access import Member
from narness.server.database import Database
from narness.server.refusals import Forbidden, Missing
from narness.server.tables import Decision, Owned, Workspace

T = TypeVar("T", bound=Owned)


class Page(NamedTuple):
    after: int = 0  # a row's number
    limit: int | None = None


@dataclass(frozen=True)
class MemberView:
    session: Session
    workspace: Workspace
    member: Member

    def rows(self, table: type[T], *conditions: Any, page: Page | None = None) -> Sequence[T]:
        after, limit = page or Page()
        query = select(table).where(table.workspace == self.workspace.id, table.number > after, *conditions)
        return self.session.scalars(query.order_by(table.number).limit(limit)).all()

    def top(self, table: type[T], by: Any, limit: int | None) -> Sequence[T]:
        query = select(table).where(table.workspace == self.workspace.id).order_by(by.desc(), table.number)
        return self.session.scalars(query.limit(limit)).all()

    def one(self, table: type[T], condition: Any, name: str) -> T:
        if not (found := self.rows(table, condition)):
            raise Missing(f"there is no {name}")
        return found[0]

    def count(self, table: type[Owned], *conditions: Any) -> int:
        query = select(func.count()).where(table.workspace == self.workspace.id, *conditions)
        return self.session.scalar(query) or 0

    def add(self, row: T) -> T:
        row.workspace = self.workspace.id
        self.session.add(row)
        return row

    def record(self, action: str, subject: str, reason: str = "", text: str = "") -> None:
        self.add(Decision(member=self.member.name, action=action, subject=subject, reason=reason, text=text))

    def expect_owner(self) -> None:
        if self.member.role != "owner":
            raise Forbidden(f"only an owner of {self.workspace.name} may do that")


class Caller(NamedTuple):
    """A request's way into its workspace."""

    database: Database
    member: Member

    @contextmanager
    def reading(self) -> Iterator[MemberView]:
        with self.database.reading() as session:
            yield MemberView(session, session.get_one(Workspace, self.member.workspace), self.member)

    @contextmanager
    def writing(self) -> Iterator[MemberView]:
        with self.database.writing(self.member.workspace) as (session, workspace):
            yield MemberView(session, workspace, self.member)

    @contextmanager
    def deciding(self) -> Iterator[MemberView]:
        with self.writing() as view:
            view.expect_owner()
            yield view
