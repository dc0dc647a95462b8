from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

CENTS = {"baguette": 250, "croissant": 180}


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"

    id: Mapped[int] = mapped_column(primary_key=True)
    item: Mapped[str]
    cents: Mapped[int]


engine = create_engine("sqlite:///kitchen.db")
Base.metadata.create_all(engine)


def price_of(item: str, quantity: int) -> int:
    return CENTS[item] * quantity


def save_order(item: str, quantity: int) -> int:
    with Session(engine) as session:
        order = Order(item=item, cents=price_of(item, quantity))
        session.add(order)
        session.commit()
        return order.id
