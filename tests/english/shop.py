"""A small system of three services, with routes, tables, topics and settings."""

TREE = """
--- compose.yaml
services:
  backend:
    build: ./backend
  frontend:
    build: ./frontend
    environment:
      API_URL: http://backend:5000
  mail-service:
    build: ./mail
--- backend/Dockerfile
FROM python:3.12
--- backend/requirements.txt
flask==3.0.0
sqlalchemy==2.0.0
kafka-python==2.0.2
--- backend/app/__init__.py
--- backend/app/errors.py
class OutOfStockError(Exception):
    pass
--- backend/app/models.py
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(primary_key=True)


class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
--- backend/app/core/__init__.py
--- backend/app/core/ordering.py
import os

from kafka import KafkaProducer
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import OutOfStockError
from app.models import Order, User

producer = KafkaProducer(bootstrap_servers=os.environ["BROKER_URL"])


class OrderService:
    def place(self, session: Session, stock):
        if not stock:
            raise OutOfStockError()
        session.add(Order())
        producer.send("orders.created", b"")

    def recent(self, session: Session):
        return session.scalars(select(Order))


def current_user(session: Session):
    return session.scalar(select(User))


def walk(node):
    return walk(node.parent)


def ping():
    pong()


def pong():
    ping()


def _stale():
    pass
--- backend/app/web/__init__.py
--- backend/app/web/views.py
import os

from flask import Flask

from app.core.ordering import OrderService, current_user
from app.errors import OutOfStockError

app = Flask(__name__)


def login_required(view):
    return view


@app.post("/api/orders")
@login_required
def create_order():
    try:
        OrderService().place(None, 1)
    except OutOfStockError:
        return current_user(None)


@app.get("/api/orders")
def list_orders():
    return OrderService().recent(None)


@app.get("/api/orders/<int:number>")
async def show_order(number):
    return ""


@app.post("/login")
def sign_in():
    return os.getenv("SECRET_KEY"), current_user(None)
--- backend/tests/test_orders.py
from app.web.views import app


def test_listing():
    app.test_client().get("/api/orders")
--- frontend/Dockerfile
FROM node:22
--- frontend/package.json
{"name": "frontend", "dependencies": {"axios": "1.7.0", "react": "19.0.0"}}
--- frontend/src/api.ts
import axios from "axios";

export interface Settings { axios?: unknown }

export function submitOrder() {
  return axios.post(`${process.env.API_URL}/api/orders`);
}
--- frontend/src/(shop)/Basket.tsx
import { submitOrder } from "../api";

export function Basket() {
  return <button onClick={() => submitOrder()}>{label()}</button>;
}

function label() { return "Buy"; }
--- mail/Dockerfile
FROM python:3.12
--- mail/requirements.txt
kafka-python==2.0.2
--- mail/worker.py
from kafka import KafkaConsumer


def main():
    for message in KafkaConsumer("orders.created"):
        print(message)


if __name__ == "__main__":
    main()
"""
