import os

from flask import Flask, request
from orders import CENTS, save_order
from redis import Redis

app = Flask(__name__)
events = Redis.from_url(os.environ["REDIS_URL"])


@app.get("/menu")
def show_menu():
    return CENTS


@app.post("/orders")
def create_order():
    order_id = save_order(request.json["item"], request.json["quantity"])
    events.publish("orders.created", order_id)
    return {"id": order_id}, 201
