import express from "express";
import { createClient } from "redis";

import { loadMenu, placeOrder } from "./kitchen.js";

async function home(request, response) {
  response.json(await loadMenu());
}

async function checkout(request, response) {
  response.json(await placeOrder(request.body.item, request.body.quantity));
}

function sendReceipt(orderId) {
  console.log(`Receipt for order ${orderId}`);
}

const subscriber = createClient({ url: process.env.REDIS_URL });
await subscriber.connect();
await subscriber.subscribe("orders.created", sendReceipt);

const app = express();
app.use(express.json());
app.get("/", home);
app.post("/checkout", checkout);
app.listen(3000);
